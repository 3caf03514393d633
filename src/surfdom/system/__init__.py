"""Files, downloads, external programs and this process."""

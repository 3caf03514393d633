"""The methods that need PyTorch."""

# The two programs that the paper names, in place of the built-in equivalents.
# On Debian or Ubuntu: apt install edtsurf apbs
surface: {engine: edtsurf}
electrostatics: {sampler: multivalue}

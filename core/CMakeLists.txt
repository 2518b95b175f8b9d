# The core.

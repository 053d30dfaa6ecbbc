import os

# uv installs no bytecode. If none may be written, an engine compiles itself at every start.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

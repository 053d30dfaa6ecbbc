"""Sends the estate to an installation whose processes are being killed. See docs/faults.md."""

"""Tells this process's threads that there is work, so that they do not wait to poll."""

import threading

events = threading.Event()
overflow = threading.Event()
background_tasks = threading.Event()
#: Set in a local command, which must leave no work behind.
has_no_worker = threading.Event()

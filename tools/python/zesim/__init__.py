"""The zesim command, and its pytest plugin."""

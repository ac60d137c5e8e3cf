"""Killing a fit that runs in another process."""

import subprocess
import sys
import time


def kill_after_a_save(script, path, seconds):
    """Kill the script so long after it next writes `path`. Returns whether it was still running."""
    saved = path.exists() and path.stat().st_mtime_ns
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        while process.poll() is None and (path.exists() and path.stat().st_mtime_ns) == saved:
            time.sleep(0.01)
        time.sleep(seconds)
        was_running = process.poll() is None
        process.kill()
    return was_running

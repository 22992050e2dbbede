"""Runs a command in a folder, then prints its seconds and peak megabytes on a last line.

On Linux a child's peak memory starts at its parent's, so the parent has to be this small.
"""

import resource
import subprocess
import sys
import time

folder, *arguments = sys.argv[1:]
start = time.perf_counter()
status = subprocess.run(arguments, cwd=folder, check=False).returncode
elapsed = time.perf_counter() - start
print(f"\n{elapsed} {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024}", end="")
sys.exit(status)

import subprocess
import sys

# In a process of its own, where no other test has imported anything.
EACH_NAME = """
import placeweave
for name in ["scenarios", *placeweave.__all__]:
    assert getattr(placeweave, name), name
"""


def test_every_public_name_imports_in_a_new_process():
    done = subprocess.run([sys.executable, "-c", EACH_NAME], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

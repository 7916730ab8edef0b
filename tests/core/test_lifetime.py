import os
import subprocess
import sys

HELPER = f"""
import time
from classlab.lifetime import obey_parent
obey_parent({os.getpid()})
time.sleep(0.5)
print("alive")
"""
LAUNCHER = "import subprocess, sys; subprocess.run([sys.executable, '-c', sys.argv[1]])"


def test_a_helper_lives_on_behind_a_launcher_as_in_a_windows_environment():
    assert subprocess.check_output([sys.executable, "-c", LAUNCHER, HELPER], text=True) == "alive\n"

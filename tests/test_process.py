import signal
import subprocess
import sys

import pytest


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_sigterm_lets_a_command_clean_up():
    code = """if True:
        import time, eigenfaces.__main__ as command
        def main(prog_name):
            try:
                print("working", flush=True)
                time.sleep(60)
            finally:
                print("cleaned up")
        command.main = main
        command.run()
    """
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        assert (process.communicate()[0], process.returncode) == ("cleaned up\n", 143)

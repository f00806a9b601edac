import subprocess
import sys


def test_records_work_without_the_search_for_plugins():
    code = (
        "import sys, handoff.startup; handoff.startup.prepare(); from handoff import record;"
        "print(record.decode(record.Done, b'{}').version, 'importlib.metadata' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "1 False\n"

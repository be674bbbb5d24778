import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from engine.errors import Cancelled, InputError
from engine.parallel import run_replicates
from engine.progress import Progress
from tests import replicates
from tests.replicates import workers_left


def test_results_do_not_depend_on_the_workers():
    here = run_replicates(replicates.draw, 12, 5, Progress(), "Drawing")
    apart = run_replicates(replicates.draw, 12, 5, Progress(), "Drawing", workers=2)
    assert [row[:2] for row in here] == [row[:2] for row in apart]
    assert len({row[1] for row in here}) == 12
    assert {row[2] for row in here} == {os.getpid()}, "a small job stays in this process"
    assert os.getpid() not in {row[2] for row in apart}
    assert {row[3] for row in here + apart} == {1}, "one BLAS thread each"
    assert not workers_left()
    assert run_replicates(replicates.draw, 1, 6, Progress(), "Drawing")[0][1] not in {row[1] for row in here}


def test_cancel_stops_workers_in_the_middle_of_a_replicate(tmp_path):
    progress = Progress(lambda text, fraction: any(tmp_path.iterdir()) and progress.cancel())
    with pytest.raises(Cancelled):
        run_replicates(partial(replicates.endless, tmp_path), 50, 1, progress, "Waiting", workers=2)
    assert not workers_left()


def test_an_error_in_a_worker_reaches_the_caller():
    with pytest.raises(InputError, match="Not these data"):
        run_replicates(replicates.refuse, 4, 1, Progress(), "Refusing", workers=2)
    assert not workers_left()


def test_the_work_of_a_dead_worker_is_done_here():
    run = partial(run_replicates, replicates.die_in_a_worker, 4, 1, Progress(), "Drawing")
    assert run(workers=2) == run(workers=1)


def test_workers_end_when_their_parent_is_killed(tmp_path):
    command = [sys.executable, "-m", "tests.replicates", str(tmp_path)]
    parent = subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    while len(list(tmp_path.iterdir())) < 2 and parent.poll() is None:
        time.sleep(0.02)
    parent.kill()
    parent.communicate(timeout=60)  # every descendant holds this pipe, so it ends only when they all have
    assert len(list(tmp_path.iterdir())) == 2

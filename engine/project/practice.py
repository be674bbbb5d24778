"""The raw files with which the tutorials begin."""

import csv
from pathlib import Path

import numpy as np
from scipy.special import expit

from engine.data.writers import write_table
from engine.errors import InputError
from engine.files import replacing
from engine.progress import Progress
from engine.project.examples import examples

FOLDER_NAME, EXPERIMENT, BIRTHS = "LogitLab tutorials", "simulated experiment", "births.sav"
PARTICIPANTS, ITEMS, FILLERS = 40, 32, 16
INATTENTIVE = (7, 23)  # these participants guess
TRIAL_COLUMNS = ("item", "trial_type", "clause", "phrase", "corrAns", "trials.thisN")
RESPONSE_COLUMNS = ("instr_resp.keys", "key_resp.keys", "key_resp.corr", "key_resp.rt")


def write_practice_files(parent: Path, progress: Progress | None = None) -> Path:
    """Make a new folder in `parent`, with a simulated PsychoPy experiment and an SPSS file."""
    folder = parent / FOLDER_NAME
    try:
        folder.mkdir()
        (folder / EXPERIMENT).mkdir()
    except FileExistsError as error:
        raise InputError(f'There is already a folder called "{FOLDER_NAME}" there. Choose another place.') from error
    except OSError as error:
        raise InputError(f'The folder "{FOLDER_NAME}" could not be made: {error.strerror}.') from error
    _write_experiment(folder / EXPERIMENT)
    births, _ = next(example for example in examples() if example.file == "birth_weight.csv").load()
    write_table(births, folder / BIRTHS, progress)
    return folder


def _write_experiment(folder: Path) -> None:
    """A 2 x 2 Latin square among fillers, with accuracy near ceiling."""
    rng = np.random.default_rng(1)
    by_item = rng.normal(0, 0.6, ITEMS + FILLERS)
    for participant in range(1, PARTICIPANTS + 1):
        ability, sensitivity = rng.normal(0, (0.6, 0.4))
        rows: list[list[object]] = [[*[""] * len(TRIAL_COLUMNS), "space", "", "", ""]]
        for position, item in enumerate(rng.permutation(ITEMS + FILLERS).tolist()):
            clause, phrase = divmod((participant + item) % 4, 2)
            design = [f"i{item + 1:02}", "critical", ("object", "subject")[clause], ("lexical", "pronoun")[phrase]]
            logit = 1.9 + (1.3 + sensitivity) * clause + 0.8 * phrase - 0.3 * clause * phrase
            if item >= ITEMS:
                design, logit = [f"f{item - ITEMS + 1:02}", "filler", "", ""], 3.5
            chance = 0.5 if participant in INATTENTIVE else expit(logit + ability + by_item[item])
            correct = int(rng.random() < chance)
            key, seconds = "fj"[(item + 1 - correct) % 2], round(rng.lognormal(0.2, 0.3), 4)
            rows.append([*design, "fj"[item % 2], position, "", key, correct, seconds])
        run = {"participant": f"{participant:03}", "expName": "simulated", "psychopyVersion": "2023.2.3"}
        path = folder / f"{participant:03}_simulated.csv"
        with replacing(path) as sibling, sibling.open("w", encoding="utf-8-sig", newline="") as stream:
            writer = csv.writer(stream)
            writer.writerow([*TRIAL_COLUMNS, *RESPONSE_COLUMNS, *run, ""])  # PsychoPy ends each line with a comma
            writer.writerows([*row, *run.values(), ""] for row in rows)

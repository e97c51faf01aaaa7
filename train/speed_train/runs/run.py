"""A run from start to end: the trainer, its folder, the progress bar and Ctrl-C."""

import contextlib
import signal
import sys
import threading
from collections.abc import Iterator

from torch.utils.tensorboard import SummaryWriter

from speed_agents.evaluation import Evaluation, as_json
from speed_agents.policies.policy_file import save_policy
from speed_env.reflexes import described
from speed_env.support.files import write_json
from speed_env.support.progress import progress_bar
from speed_env.support.spreadsheets import write_csv
from speed_train.exporting.sb3_zip import save_model
from speed_train.learning.start import policy_to_start_from
from speed_train.learning.trainer import Candidate, Point, Trainer
from speed_train.runs.charts import draw_curve
from speed_train.runs.checkpoint import load_checkpoint, save_checkpoint
from speed_train.runs.run_folder import RunFolder


def train_in(folder: RunFolder, trainer: Trainer, quiet: bool) -> list[Evaluation]:
    """Train from the folder's checkpoint, if any, to the measured result."""
    if folder.checkpoint.exists():
        load_checkpoint(folder.checkpoint, trainer)
        if trainer.progress < 1:  # A kill may have come between the checkpoint and these files.
            _save_best(folder, trainer, trainer.best)
    elif trainer.config.init:
        trainer.start_from(policy_to_start_from(trainer.config.init)[0])
    if not quiet:
        print(_opening(folder, trainer), file=sys.stderr)
    if trainer.progress < 1:
        _train(folder, trainer, quiet)
    if not quiet:
        print(f"Measuring on {trainer.config.games:,} new rounds", file=sys.stderr)
    chosen = trainer.choose()
    _save_best(folder, trainer, chosen)
    results = trainer.measure(chosen, str(folder.best), also_at_equal_reflexes=trainer.config.task is None)
    _save_curve(folder, trainer)
    summary = {"steps": trainer.steps, "seconds": trainer.seconds}
    write_json(folder.result, summary | {"best_steps": chosen.steps, "results": [*map(as_json, results)]})
    return results


def _train(folder: RunFolder, trainer: Trainer, quiet: bool) -> None:
    folder.policies.mkdir(exist_ok=True)
    with (
        _patient_ctrl_c() as stop,
        progress_bar(1, trainer.progress, quiet) as show,
        SummaryWriter(folder.tensorboard) as log,
    ):
        while trainer.progress < 1 and not stop.is_set():
            win_rate, point = trainer.train_stage()
            save_checkpoint(folder.checkpoint, trainer)
            if point:
                _save_policies(folder, trainer)
            _log(log, trainer, win_rate, point)
            show(trainer.progress, _status(trainer), point is not None)
    if stop.is_set():
        _save_curve(folder, trainer)
        raise KeyboardInterrupt


def _save_policies(folder: RunFolder, trainer: Trainer) -> None:
    save_policy(folder.policies / f"step-{trainer.steps:012}.npz", trainer.latest().actor, trainer.reflexes)
    if trainer.best.steps == trainer.steps or not folder.best.exists():
        _save_best(folder, trainer, trainer.best)


def _save_best(folder: RunFolder, trainer: Trainer, best: Candidate) -> None:
    save_policy(folder.best, best.actor, trainer.reflexes)
    save_model(folder.model, best, trainer.config)


def _save_curve(folder: RunFolder, trainer: Trainer) -> None:
    write_csv(folder.curve, Point._fields, [(int(steps), *rest) for steps, *rest in trainer.curve])
    title = (
        f"The learner ({described(trainer.config.learners_reflexes)}) against {trainer.plan.against('hard')}"
    )
    draw_curve(folder.picture, trainer.curve, title)


def _opening(folder: RunFolder, trainer: Trainer) -> str:
    config, path = trainer.config, folder.path
    length = f"{config.steps:,} decisions" if config.steps else f"{config.minutes:g} minutes"
    start = f"Resuming {path} at {trainer.progress:.0%}" if trainer.stages else f"Training in {path}"
    return f"{start}: {length}, seed {config.seed}"


def _status(trainer: Trainer) -> str:
    rate = f"wins {trainer.curve[-1].win_rate:.1%}"
    return f"{rate}, {trainer.steps:,} decisions at {trainer.steps / trainer.seconds:,.0f}/s"


def _log(log: SummaryWriter, trainer: Trainer, win_rate: float, point: Point | None) -> None:
    scalars = {**trainer.model.logger.name_to_value, "rollout/win_rate": win_rate}
    scalars["time/fps"] = trainer.steps / trainer.seconds
    if point:
        scalars["eval/win_rate"] = point.win_rate
    if selves := trainer.opponents.past_selves:
        scalars["league/selves"] = len(selves)
        scalars["league/worst_win_rate"] = 1 - max(each.win_rate for each in trainer.opponents.members)
    scalars.pop("train/n_updates")
    for name, value in scalars.items():
        log.add_scalar(name, value, trainer.steps)
    log.flush()


@contextlib.contextmanager
def _patient_ctrl_c() -> Iterator[threading.Event]:
    """The first Ctrl-C sets the event, so that the stage can end and be saved. The second stops at once."""
    stop = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield stop
        return

    def on_ctrl_c(*_: object) -> None:
        stop.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        print("Saving at the end of this stage; Ctrl-C again stops at once", file=sys.stderr)

    before = signal.signal(signal.SIGINT, on_ctrl_c)
    try:
        yield stop
    finally:
        signal.signal(signal.SIGINT, before)

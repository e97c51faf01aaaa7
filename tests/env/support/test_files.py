import os
from pathlib import Path

import pytest

from speed_env import InputError
from speed_env.support.files import output_path, write_atomically
from tests import posix_only

pytestmark = posix_only("it needs named pipes and links")


def test_a_pipe_is_never_replaced_by_a_file():
    os.mkfifo("pipe")
    for write in (lambda: output_path("pipe", overwrite=True), lambda: write_atomically(Path("pipe"), b"")):
        with pytest.raises(InputError, match="a device or a pipe"):
            write()
    assert Path("pipe").is_fifo()


def test_a_link_that_the_user_names_is_written_through():
    Path("real").write_text("old")
    Path("link").symlink_to("real")
    write_atomically(output_path("link", overwrite=True), b"new")
    assert (Path("link").is_symlink(), Path("real").read_text()) == (True, "new")

import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from paracade import Detector
from paracade.cli import main
from paracade.model.folder import BUNDLED

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def detector():
    return Detector(device="cpu", threads=2)


@pytest.fixture
def run():
    """Run the command line in this process."""

    def invoke(*arguments, stdin=None):
        return CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)

    return invoke


@pytest.fixture
def model_copy(tmp_path):
    return Path(shutil.copytree(BUNDLED, tmp_path / "model"))

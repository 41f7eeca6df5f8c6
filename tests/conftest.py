import numpy as np
import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("helpers", "naive")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def seed_numpy():
    """Seed NumPy's global generator, which the manual's unseeded estimators use."""
    np.random.seed(0)  # noqa: NPY002

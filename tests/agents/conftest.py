import pytest

from speed_agents.tournament import dispatch


@pytest.fixture
def jobs_played(monkeypatch):
    """Each job's two short names and its deals, from one worker."""
    played, play_job = [], dispatch.play_job

    def noting(job):
        played.append((*(side.short_name for side in job.sides), job.pairs))
        return play_job(job)

    monkeypatch.setattr(dispatch, "play_job", noting)
    return played

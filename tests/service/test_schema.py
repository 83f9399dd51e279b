import subprocess
import sys

from recognizer.service.inputs.playlist import Playlist
from tests.service.scripted import recording

CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
    "negative_data_rejection",
)


def test_generated_requests_get_the_documented_answers(serve, tmp_path):
    served = serve(Playlist([recording(tmp_path / "a.skel", "lr" * 10)], loop=True))
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{served.url}/openapi.json"]
    options = ["--seed=1", "--max-examples=10", "--phases=coverage,fuzzing"]
    result = subprocess.run(
        [*command, *options, f"--checks={','.join(CHECKS)}"],
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert served.http.get("/healthz").is_success

"""grpcurl, which knows the service only through reflection."""

import base64
import json
import re
from typing import Any

from programs import Programs, Server, run

SERVICE = "slidesolve.v1.SolverService"
FOUR_AWAY = [1, 3, 0, 4, 2, 5, 7, 8, 6]


def call(server: Server, method: str, *requests: object) -> list[Any]:
    stdin = "\n".join(map(json.dumps, requests))
    done = run("grpcurl", "-plaintext", "-d", "@", server.address, method, stdin=stdin)
    assert done.returncode == 0, done.stderr
    return [json.loads(text) for text in re.split(r"(?<=\n\})\n(?=\{)", done.stdout)]


def test_reflection_lists_every_rpc(server: Server) -> None:
    services = run("grpcurl", "-plaintext", server.address, "list").stdout.split()
    assert {SERVICE, "grpc.health.v1.Health"} <= set(services)
    methods = run("grpcurl", "-plaintext", server.address, "list", SERVICE).stdout.split()
    names = {method.rpartition(".")[2] for method in methods}
    assert names == {
        "Solve",
        "SolveProgress",
        "SolveStream",
        "SolveBatch",
        "Verify",
        "VerifyBatch",
        "Generate",
        "GetInfo",
    }


def test_solve(server: Server) -> None:
    request = {"tiles": FOUR_AWAY, "options": {"include_moves": True}}
    [result] = call(server, f"{SERVICE}/Solve", request)
    assert (result["outcome"], result["steps"], result["moves"]) == ("OUTCOME_OPTIMAL", 4, "LDRD")


def test_a_stream_shows_zero_steps_and_outlives_a_bad_board(server: Server) -> None:
    boards = [[1, 2, 3, 0], [1, 1, 3, 0], FOUR_AWAY]
    results = call(server, f"{SERVICE}/SolveStream", *({"tiles": tiles} for tiles in boards))
    assert [result["steps"] for result in results] == [0, -1, 4]
    assert results[1]["detail"] == "tile 1 appears twice and 2 is missing"


def test_generated_boards_take_their_steps_in_a_batch(server: Server) -> None:
    size = {"width": 3, "height": 3}
    request = {**size, "count": 5, "seed": 1, "min_steps": 12, "max_steps": 12}
    made = call(server, f"{SERVICE}/Generate", request)
    assert sum(len(base64.b64decode(part["tiles"])) for part in made) == 5 * 9
    runs = call(server, f"{SERVICE}/SolveBatch", *({**size, "tiles": p["tiles"]} for p in made))
    assert [steps for part in runs for steps in part["steps"]] == [12] * 5


def test_verify(server: Server) -> None:
    [score] = call(server, f"{SERVICE}/Verify", {"tiles": FOUR_AWAY, "moves": "left, down"})
    assert (score["verdict"], score["optimalSteps"], score["remainingSteps"]) == (
        "NOT_SOLVED",
        4,
        2,
    )


def test_health_needs_no_token_and_solve_does(programs: Programs) -> None:
    token = programs.folder / "token"
    token.write_text("a-token-for-this-test\n")
    server = programs.serve(f"--token-file={token}")
    bearer = ("-H", "authorization: Bearer a-token-for-this-test")
    solve = ("-d", json.dumps({"tiles": FOUR_AWAY}), server.address, f"{SERVICE}/Solve")
    assert json.loads(run("grpcurl", "-plaintext", *bearer, *solve).stdout)["steps"] == 4
    assert "Unauthenticated" in run("grpcurl", "-plaintext", *solve).stderr
    health = (server.address, "grpc.health.v1.Health/Check")
    probe = run("grpcurl", "-plaintext", "-reflect-header", bearer[1], *health)
    assert json.loads(probe.stdout) == {"status": "SERVING"}

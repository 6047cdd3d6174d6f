"""Instance files as people save them, through `lasso-audit eval`."""

import json
import zipfile

import numpy as np
import pytest

from claims.cli import main

CLEAN = {"X": [[1.5, 0], [0, 2]], "theta_star": [3, 0], "Y": [4.6, -2], "lam": 0.5}
# Each number of CLEAN matters to it, and 0.1 must be one tenth.
FORMULA = "sum(eps) == -1.9 and sum(X.T @ Y) == 2.9 and theta_hat[S] == theta_star * 118/135"


@pytest.fixture
def run(tmp_path, capsys):
    """The exit status and the output of `eval` on a file that holds an object, some bytes, or what `save` writes."""

    def evaluate(content, formula=FORMULA, *options, save=None):
        path = tmp_path / ("instance.npz" if save else "instance.json")
        if save:
            save(path, **content)
        else:
            path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        status = main(["eval", formula, "--on", str(path), *options])
        return status, "".join(capsys.readouterr())

    return evaluate


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        {key.swapcase(): value for key, value in CLEAN.items()},
        CLEAN | {"theta_star": [[3], [0]], "Y": [[4.6, -2]], "lam": [0.5]},
        {"X": [["3/2", "0"], ["0", "2e0"]], "theta_star": [3, 0], "epsilon": [".1", "−2"], "lambda": "1 / 2"},
        CLEAN | {"n": 2, "d": 2, "s": 1, "sigma": 1},
        json.dumps(CLEAN).encode("utf-8-sig"),
        json.dumps(CLEAN, indent=2).replace("\n", "\r\n").encode("utf-16"),
    ],
)
def test_other_spellings_are_the_same_instance(run, content):
    status, output = run(content)
    assert (status, output.split()[0]) == (0, "holds")


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_numpy_arrays_are_read_as_they_print(run, save, dtype):
    arrays = {key.lower(): np.array(value, dtype) for key, value in CLEAN.items()}
    assert run(arrays | {"y": arrays["y"][:, None]}, save=save)[0] == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN | {"loss_scale": "1/2"}, "give --loss-scale"),
        (CLEAN | {"thetahat": [0, 0]}, "did you mean theta_hat"),
        (CLEAN | {"Theta_hat": [0, 0]}, "theta_hat is no Lasso solution"),
        (CLEAN | {"y": [0, 0]}, "Y is given twice"),
        (CLEAN | {"S": [1]}, "is computed"),
        (CLEAN | {"n": 3}, "make it 2"),
        (CLEAN | {"eps": [0, 0]}, "only one of Y and eps"),
        (CLEAN | {"X": [[1, float("nan")], [0, 2]]}, "X[0][1] is NaN"),
        (CLEAN | {"X": [[1, None], [0, 2]]}, "X[0][1] is missing"),
        (CLEAN | {"X": [[1], [0, 2]]}, "ragged"),
        (CLEAN | {"X": [[0] * 20_001]}, "the limit is 20,000"),
        (CLEAN | {"Y": [1, 2, 3]}, "Y has 3 entries"),
        (CLEAN | {"lam": "0,5"}, "a decimal with a point"),
        (CLEAN | {"lam": -1}, "lam must be positive"),
        (CLEAN | {"column_counts": [1, 0]}, "whole numbers, from 1"),
        ({"X": [[1]], "Y": [1], "lam": 1}, "for real data, give zeros"),
        (b"x1,x2,y\n1,2,3\n", "CSV"),
        (b"1;2\r\n3;4\r\n", "CSV"),
        (b"[[1, 2]]", "single array"),
        (b"", "is empty"),
        (b'{"X": [[1]], "X": [[2]]}', "stands twice"),
        (b"PK\x03\x04 cut short", ".npz"),
    ],
)
def test_a_refusal_names_its_cause(run, content, cause):
    status, output = run(content)
    assert status == 2
    assert cause in output


def spreadsheet(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")


@pytest.mark.parametrize(
    ("save", "cause"),
    [
        (lambda path: np.savez(path, np.eye(2)), "have no names"),
        (lambda path: np.savez(path, X=np.array([{}])), "Python objects"),
        (lambda path: np.savez(path, X=np.zeros((2, 2, 2))), "two dimensions"),
        (lambda path: np.savez_compressed(path, X=np.zeros((2000, 2000), np.int8)), "2,000,000 entries"),
        (spreadsheet, "spreadsheet"),
    ],
)
def test_an_archive_that_is_no_instance_is_refused(run, save, cause):
    status, output = run({}, save=save)
    assert status == 2
    assert cause in output


def test_a_set_is_a_list_of_columns_and_never_a_mask(run):
    assert run(CLEAN | {"T": [1]}, "T == Sc", "--set", "T")[0] == 0
    assert run(CLEAN | {"T": []}, "len(T) == 0", "--set", "T")[0] == 0
    for wrong in ([True, False], [1, 1], [2]):
        assert run(CLEAN | {"T": wrong}, "len(T) >= 0", "--set", "T")[0] == 2


def test_too_many_random_signs_are_named_as_the_cause(run):
    noisy = {"X": [[1]] * 13, "theta_star": [0], "eps": [1] * 13, "lam": 1, "sigma": 1, "law": "rademacher"}
    status, output = run(noisy, "prob(sum(eps) > 0) <= 1/2")
    assert status == 2
    assert "13 entries that are not zero" in output
    assert run(noisy | {"law": "spike"}, "prob(sum(eps) > 0) <= 1/2")[0] == 0


def test_a_minimiser_with_thousands_of_digits_reads_back(run):
    draw = np.random.default_rng(0)
    X = [[f"0.{''.join(map(str, draw.integers(0, 10, 600)))}" for _ in range(5)] for _ in range(5)]
    status, output = run(
        {"X": X, "theta_star": [1] * 5, "eps": [0] * 5, "lam": 1e-9}, "norm0(theta_hat) == 5", "--json"
    )
    instance = json.loads(output)["instance"]
    assert status == 0
    assert len(instance["theta_hat"][0]) > 2 * 4300
    assert run(instance, "norm0(theta_hat) == 5")[0] == 0


def test_thousands_of_rows_are_within_the_limits(run):
    X = np.random.default_rng(0).normal(size=(3000, 3))
    arrays = {"X": X, "theta_star": np.ones(3), "eps": np.zeros(3000), "lam": 0.1}
    assert run(arrays, "norm2(Delta)^2 <= s * lam^2 / c_min^2 and pinv(X) @ Y == 1", save=np.savez)[0] == 0


def test_a_probability_may_stand_in_a_loop(run):
    noisy = {"X": [[1, 0], [0, 1]], "theta_star": [1, 0], "eps": [1, 0], "lam": 0.1, "sigma": 1, "law": "spike"}
    assert run(noisy, "max(prob(theta_hat[j] != 0) for j in range(d)) == 1/2")[0] == 0

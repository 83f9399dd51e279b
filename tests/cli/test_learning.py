import os
import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser

import pytest

from recognizer import load_model, save_model

QUICK = "--set effort=0.1"
MARKUP = "<img src=x onerror=document.write(1)>[red]&lt;:ok:"


def test_train_then_label_classify_and_evaluate(run, tmp_path):
    model = tmp_path / "new" / "mine.v2"
    trained = run("train streams.csv --people ada,bob -o", model)
    assert (trained.status, trained.err) == (0, "")
    assert f"Wrote {model}.safetensors" in trained.out
    told = run("label cy.csv --json --model", model).actions
    assert [(each["label"], each["model"]) for each in told[::2]] == [
        (label, "mine.v2") for label in ("wave", "kick", "bend")
    ]
    assert run("classify clips/kick/cy.csv --json --model", model).records[0]["label"] == "kick"
    (figures,) = run("evaluate streams.csv --people cy --json --model", model).records
    assert (figures["hits"], figures["f1"], figures["labels"]["kick"]["hits"]) == (3, 1, 1)
    assert "100.0%" in run("evaluate clips --model", model).out


def test_the_same_seed_gives_the_same_file_wherever_the_clips_are(run, studio, tmp_path):
    shutil.copytree(studio / "clips", tmp_path / "copy")
    for name, clips in ("a", "clips"), ("b", tmp_path / "copy"):
        (told,) = run(
            f"train {QUICK} --seed 5 --either-hand --json -o", tmp_path / name, clips
        ).records
        assert told["about"]["examples"] == {"bend": 3, "kick": 3, "wave": 3}
        assert (told["about"]["seed"], told["about"]["either_hand"]) == (5, True)
    assert len({path.read_bytes() for path in tmp_path.glob("*.safetensors")}) == 1


def test_extend_and_a_false_rate_reach_the_model(run, everyday, studio, tmp_path):
    labels = tmp_path / "labels.csv"
    labels.write_text(f"file,label\n{studio}/clips/wave/ada.csv,hello\n{studio}/bob.csv,none\n")
    told = run(f"train {QUICK} --extend everyday --max-false-per-hour 0 -o", tmp_path / "m", labels)
    assert "warning: no event fires on the idle recordings" in told.err
    assert load_model(tmp_path / "m").labels == (*everyday.labels, "hello")
    assert run("label bob.csv --json --model", tmp_path / "m").actions == []


def test_evaluate_by_person_tests_everybody(run):
    (figures,) = run(f"evaluate streams.csv --by-person {QUICK} --json").records
    assert figures["hits"] + figures["missed"] == 9
    assert figures["f1"] >= 0.8


def test_labels_that_the_model_lacks_are_pointed_out(run, studio, tmp_path):
    (tmp_path / "labels.csv").write_text(f"file,label\n{studio}/ada.csv,dance\n")
    assert "counted as background: dance" in run("evaluate", tmp_path / "labels.csv").err


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture
def report(run, everyday, studio, tmp_path):
    """Of a model whose `wave` is called `MARKUP`."""
    labels = tuple(MARKUP if label == "wave" else label for label in everyday.labels)
    save_model(replace(everyday, labels=labels, exclusive=()), tmp_path / "m.safetensors")
    shutil.copy(studio / "ada.csv", tmp_path / "&amp;.csv")
    rows = (studio / "streams.csv").read_text().splitlines()[:4]
    text = "\n".join(rows).replace("ada.csv", "&amp;.csv").replace("wave", MARKUP)
    (tmp_path / "l.csv").write_text(text)
    path = tmp_path / "reports" / "a.html"
    told = run("evaluate", tmp_path / "l.csv", "--model", tmp_path / "m", "--report", path)
    assert told.status == 0, told.err
    return path


def assert_whole_and_harmless(page):
    assert (page.tags.count("table"), page.tags.count("svg")) == (2, 1)
    assert not {"img", "script", "link"} & {*page.tags}
    assert page.texts.count(MARKUP) >= 4  # the figures, both sides of the matrix, the timeline
    assert any("&amp;.csv" in text for text in page.texts)


def test_the_report_shows_markup_as_text(report):
    assert_whole_and_harmless(Page(report.read_text("utf-8")))


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_a_browser_shows_it_so_too(report, tmp_path):
    quiet = "gpu", "quic", "background-networking", "component-update", "sync"
    options = ["--headless", "--no-first-run", *(f"--disable-{name}" for name in quiet)]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.append("--no-sandbox")
    command = ["chromium", *options, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    shown = subprocess.run([*command, report.as_uri()], capture_output=True, timeout=120)
    assert_whole_and_harmless(Page(shown.stdout.decode()))


def test_a_terminal_shows_markup_as_text(run, studio, tmp_path):
    label = "[red]:ok:"
    (tmp_path / "labels.csv").write_text(f"file,label\n{studio}/clips/wave/ada.csv,{label}\n")
    assert label in run(f"train {QUICK} -o", tmp_path / "m", tmp_path / "labels.csv").out
    assert label in run("evaluate --model", tmp_path / "m", tmp_path / "labels.csv").out


def test_the_report_lists_wrong_clips_and_unknown_labels(run, studio, tmp_path):
    rows = f"{studio}/clips/wave/ada.csv,kick", f"{studio}/clips/bend/bob.csv,{MARKUP}"
    (tmp_path / "labels.csv").write_text("\n".join(["file,label", *rows]))
    run("evaluate", tmp_path / "labels.csv", "--report", tmp_path / "a.html")
    texts = Page((tmp_path / "a.html").read_text("utf-8")).texts
    at = texts.index(str(studio / "clips" / "wave" / "ada.csv"))
    assert texts[at + 1 : at + 3] == ["kick", "wave"]
    assert f"Not in the model, so counted as background: {MARKUP}." in texts


def test_labels_and_people_match_whatever_their_letter_case(run, studio, tmp_path):
    typed = studio / "typed.csv"
    text = (studio / "streams.csv").read_text()
    typed.write_text(
        text.replace("wave", "Wave").replace("kick", "KICK").replace("bend", "Sit Down")
    )
    (figures,) = run("evaluate typed.csv --json --people ADA").records
    assert (figures["labels"]["wave"]["hits"], figures["labels"]["sit_down"]["missed"]) == (1, 1)
    words = "train typed.csv --extend everyday --set effort=0.1 --json -o"
    (extended,) = run(words, tmp_path / "more").records
    assert extended["labels"] == run("inspect everyday --json").records[0]["labels"]


def test_a_model_in_the_models_folder_is_found_by_name(run, tmp_path, monkeypatch):
    monkeypatch.setenv("RECOGNIZER_MODELS_DIR", str(tmp_path))
    assert run("train clips --set effort=0.1 -o", tmp_path / "taught-1").status == 0
    assert run("label ada.csv --model taught-1 --json").actions[0]["model"] == "taught-1"
    assert run("inspect taught-1 --json").records[0]["labels"] == ["bend", "kick", "wave"]


def test_the_version_is_printed(run):
    assert run("--version").out.count(".") == 2

"""Prints a table of the Widget examples' size, load time and call time. `./x languages` runs it."""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

LANGUAGES = {"rust": "Rust", "c": "C", "go": "Go", "js": "JavaScript", "python": "Python"}
WARM_UP, CALLS, ROUNDS = 20, 200, 15


def body(operation):
    """One of the benchmark's calls, whose object has a realistic size, made about a Widget."""
    lines = Path("tests/data/workloads.jsonl").read_text().splitlines()
    requests = (json.loads(line)["request"] for line in lines)
    request = next(request for request in requests if request["operation"] == operation)
    request |= {"uid": "0", "kind": {"group": "example.io", "version": "v1", "kind": "Widget"}}
    for key in {"object", "observedObject"} & request.keys():
        request[key] |= {"apiVersion": "example.io/v1", "kind": "Widget"}
    envelope = {"apiVersion": "config.karmada.io/v1alpha1", "kind": "ResourceInterpreterContext"}
    return json.dumps(envelope | {"request": request}, separators=(",", ":")).encode()


@contextmanager
def serving(wasmada, module, cache) -> Iterator[tuple[float, HTTPConnection, HTTPConnection]]:
    """Yields the seconds from the start of a host until it is ready, and its two listeners."""
    command = [wasmada, "serve", "--plugins", module, "--cache-dir", cache, "--plain-http"]
    command += ["--listen=127.0.0.1:0", "--admin-listen=127.0.0.1:0", "--log-format=json"]
    started = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.PIPE) as host:
        try:
            events = {}
            while not {"listening", "ready"} <= events.keys():
                line = json.loads(host.stderr.readline())
                events[line["message"]] = line
            seconds = time.perf_counter() - started
            urls = (events["listening"][key] for key in ("url", "admin"))
            yield seconds, *(HTTPConnection(urlsplit(url).netloc) for url in urls)
        finally:
            host.kill()


def call_time(webhook, admin, request):
    """The mean, in seconds, by the host's own clock, so that this client's cost is left out."""

    def spent_after(calls):
        for _ in range(calls):
            webhook.request("POST", "/interpret", request)
            response = json.load(webhook.getresponse())["response"]
            if not response["successful"]:
                sys.exit(response["status"]["message"])
        admin.request("GET", "/metrics")
        metrics = admin.getresponse().read().decode()
        return sum(map(float, re.findall(r"call_duration_seconds_sum\S* (\S+)", metrics)))

    before = spent_after(WARM_UP)
    return (spent_after(CALLS) - before) / CALLS


def main(wasmada, *languages):
    requests = [body("AggregateStatus"), body("Retain")]
    calls = [
        f"{name}, {len(text) / 1000:.0f} KB"
        for name, text in zip(("AggregateStatus", "Retain"), requests, strict=True)
    ]
    print("| language | size | first load | cached load |", " | ".join(calls), "|")
    print("| --- |" + " ---: |" * 5)
    with ExitStack() as stack:
        rows, hosts = {}, {}
        for language in languages or LANGUAGES:
            module = Path(f"target/examples/widget-{language}.wasm")
            cache = stack.enter_context(tempfile.TemporaryDirectory())
            with serving(wasmada, module, cache) as (first, _, _):
                pass
            cached, *hosts[language] = stack.enter_context(serving(wasmada, module, cache))
            rows[language] = [LANGUAGES[language], f"{module.stat().st_size / 1000:,.0f} KB"]
            rows[language] += [f"{seconds:.2f} s" for seconds in (first, cached)]
        for request in requests:
            # By turns, so that they share any drift in the machine's speed.
            rounds = [[call_time(*host, request) for host in hosts.values()] for _ in range(ROUNDS)]
            times = [statistics.median(own) for own in zip(*rounds, strict=True)]
            for cells, seconds in zip(rows.values(), times, strict=True):
                ratio = f"{seconds / times[0]:.1f}\N{MULTIPLICATION SIGN}"
                cells.append(f"{seconds * 1e6:,.0f} µs ({ratio})")
    for cells in rows.values():
        print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main(*sys.argv[1:])

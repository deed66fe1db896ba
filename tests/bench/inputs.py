"""Seeded inputs for the benchmarks. Each maker takes a count and gives the text in pieces."""

import json
import random
from collections.abc import Callable, Iterator
from pathlib import Path

DATA = Path(__file__).resolve().parent.parent / "data"
Maker = Callable[[int], Iterator[str]]


def section(name: str, body: str) -> str:
    return f"{name}\n{{\n{body}}}\n"


def grid(sites: int) -> Iterator[str]:
    """Sites with three queues each."""
    pick = random.Random(1).choice

    def queue(number: int) -> str:
        options = {
            "maxCPUTime": pick([720, 1440, 4320]),
            "SI00": pick([2500, 3100]),
            "MaxRAM": pick([2500, 16000, 96000]),
            "NumberOfProcessors": pick([1, 8, 32]),
            "Platform": pick(["EL8", "EL9"]),
            "Tag": "cvmfs" + pick(["", "", ", GPU"]),
            "LocalCEType": "Pool",
        }
        return section(f"q{number}", "".join(f"{key} = {value}\n" for key, value in options.items()))

    def site(number: int) -> str:
        queues = section("Queues", "".join(map(queue, range(3))))
        ce = section(f"ce.s{number}.example", "CEType = HTCondorCE\n" + queues)
        return section(f"LCG.S{number}.org", section("CEs", ce))

    platforms = section("Computing", section("OSCompatibility", "EL8 = EL8\nEL9 = EL8\n"))
    yield section("Registry", section("Groups", section("vo_user", "VO = vo\nProperties = NormalUser\n")))
    yield section("Resources", platforms + section("Sites", section("LCG", "".join(map(site, range(sites))))))


def attributes(count: int, classes: int, memory: int) -> Iterator[dict]:
    """Jobs that fall into so many classes of equal requests."""
    chance = random.Random(2)

    def request() -> dict:
        sites = {"Site": [f"LCG.S{n}.org" for n in chance.sample(range(100), chance.choice([1, 2, 6]))]}
        return {
            "CPUTime": chance.randrange(1000, 450_000),
            "NumberOfProcessors": chance.choice([1, 1, 2, 8]),
            "MinRAM": memory + chance.randrange(1000, 20_000),
            "Platform": chance.choice(["EL8", "EL9"]),
            "Tags": chance.choice([["cvmfs"], ["cvmfs"], ["cvmfs", "GPU"]]),
            **chance.choice([sites] * 9 + [{"Site": ["LCG.S7.org"]}]),
        }

    requests = [request() for _ in range(classes)]
    for n in range(count):
        yield {
            "JobName": f"sim-{n:07}",
            "Executable": "/cvmfs/sw.example/bin/simulate",
            "Arguments": f"--seed {chance.randrange(10**9)} --events 2000 --out hits-{n}.root",
            "JobGroup": "campaign-12",
            "OutputSandbox": ["std.out", "std.err", "summary.json"],
            **(chance.choice(requests) if classes else request()),
        }


def jdl(classes: int = 500, memory: int = 0, sloppy: bool = False) -> Maker:
    """With no classes, all jobs differ. Sloppy JDL needs two repairs for each job."""

    def make(count: int) -> Iterator[str]:
        for job in attributes(count, classes, memory):
            values = {key: json.dumps(value).replace("[", "{").replace("]", "}") for key, value in job.items()}
            text = "[\n" + "".join(f"    {key} = {value};\n" for key, value in values.items()) + "]\n"
            yield text.replace("JobGroup", "jobgroup").replace(";\n", "; # name\n", 1) if sloppy else text

    return make


def records(count: int) -> Iterator[str]:
    keys = {"JobName": "name", "Executable": "executable", "Arguments": "arguments", "JobGroup": "job_group",
            "OutputSandbox": "output_sandbox", "CPUTime": "cpu_work", "NumberOfProcessors": "cpus",
            "Tags": "tags", "Site": "sites"}
    for job in attributes(count, 500, 0):
        more = {"memory_bytes": job["MinRAM"] << 20, "platforms": [job["Platform"]]}
        yield json.dumps({"kind": "job", **{new: job[old] for old, new in keys.items()}, **more}) + "\n"


def sizes(count: int) -> Iterator[str]:
    chance = random.Random(3)
    return (f"{chance.randrange(1, 99_999)}{chance.choice('KMMG')}\n" for _ in range(count))


def squeue(count: int) -> Iterator[str]:
    chance = random.Random(4)
    yield "JOBID|PARTITION|USER|ST|CPUS|NODES|MIN_MEMORY|TRES_ALLOC\n"
    for n in range(count):
        cpus, mib = chance.choice([1, 2, 16, 64]), chance.randrange(500, 250_000)
        user, state = f"u{chance.randrange(300)}", chance.choice(["R", "R", "PD"])
        yield f"{n + 10**6}|main|{user}|{state}|{cpus}|1|{mib}M|cpu={cpus},mem={mib}M,node=1,billing={cpus}\n"


def listing(name: str, heading_lines: int = 0) -> Maker:
    """A recorded listing, its body repeated to about 70 bytes for each of the count."""

    def make(count: int) -> Iterator[str]:
        lines = (DATA / name).read_text().splitlines(keepends=True)
        body = "".join(lines[heading_lines:]) + "\n" * (not heading_lines)
        yield "".join(lines[:heading_lines])
        yield from [body] * max(1, count * 70 // len(body))

    return make


def document(name: str, key: str = "") -> Maker:
    """The same for JSON, whose jobs are drawn at random."""

    def make(count: int) -> Iterator[str]:
        whole, chance = json.loads((DATA / name).read_text()), random.Random(5)
        jobs = [json.dumps(job, indent=2) for job in (whole[key] if key else whole)]
        start, end = json.dumps({**whole, key: ["@"]} if key else ["@"], indent=2).split('"@"')
        yield start
        for n in range(max(1, count * 70 // len(jobs[0]))):
            yield ",\n" * bool(n) + chance.choice(jobs)
        yield end + "\n"

    return make

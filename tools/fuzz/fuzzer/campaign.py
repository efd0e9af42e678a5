"""Checks the programs of many seeds, and turns a failure into a reproducer."""

import itertools
import shlex
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fuzzer.generate import generate
from fuzzer.ir import Program, Settings, merge
from fuzzer.open_routes import OpenTrial
from fuzzer.routes import Failure, Trial
from fuzzer.settings import SEEDS_PER_SETTING, settings_for
from fuzzer.shrink import shrink


@dataclass(frozen=True)
class Finding:
    seeds: Sequence[int]  # Several if their programs fail only together.
    failure: Failure

    @property
    def name(self) -> str:
        return f"seed-{self.seeds[0]}" if len(self.seeds) == 1 else f"seeds-{self.seeds[0]}-to-{self.seeds[-1]}"


@dataclass(frozen=True)
class Campaign:
    tools: Path
    route: str = "mixed"
    large: bool = False
    opens: bool = False
    data_sizes: bool = False
    state: bool = False
    narrow: bool = False
    loops: bool = False
    cpu: str = ""

    @property
    def name(self) -> str:
        flags = {"large": self.large, "open": self.opens, "data-sizes": self.data_sizes, "state": self.state}
        flags |= {"narrow": self.narrow, "loops": self.loops, self.cpu: bool(self.cpu)}
        return "-".join([self.route, *(name for name, is_set in flags.items() if is_set)])

    def settings(self, seed: int) -> Settings:
        kinds = self.large, self.opens, self.data_sizes, self.state, self.narrow, self.loops
        settings = settings_for(seed, self.route, *kinds)
        if not self.cpu:
            return settings
        goal = "size" if seed // SEEDS_PER_SETTING % 3 == 0 else "speed"
        return replace(settings, cpu=self.cpu, limits_memory=False, flags=(*settings.flags, f"--optimize={goal}"))

    def program(self, seeds: Sequence[int]) -> Program:
        programs = [generate(seed, self.settings(seed)) for seed in seeds]
        return merge(programs) if len(programs) > 1 else programs[0]

    def batches(self, seeds: Sequence[int], most: int) -> Iterator[list[int]]:
        for _, group in itertools.groupby(seeds, self.settings):
            while batch := list(itertools.islice(group, most)):
                yield batch

    def trial(self, program: Program, folder: Path) -> Trial | OpenTrial:
        return OpenTrial(program, folder) if program.settings.opens else Trial(program, self.tools, folder)

    def attempt(self, program: Program, stage: str | None = None) -> Failure | None:
        with tempfile.TemporaryDirectory(prefix="exg-fuzz-") as folder:
            return self.trial(program, Path(folder)).run(stage)

    def check(self, seeds: Sequence[int]) -> list[Finding]:
        """Runs the seeds of a batch as one program, and one by one only if that fails."""
        if len(seeds) > 1 and self.settings(seeds[0]).opens:
            # One program's refusal would hide the others' results.
            return [finding for seed in seeds for finding in self.check([seed])]
        failure = self.attempt(self.program(seeds))
        if not failure:
            return []
        alone = [finding for seed in seeds for finding in self.check([seed])] if len(seeds) > 1 else []
        return alone or [Finding(seeds, failure)]

    def reproduce(self, finding: Finding, folder: Path, shrinks: bool = True) -> str:
        """Leaves the program and its inputs in a folder under `folder`. Returns its text, under a description."""
        program, original = self.program(finding.seeds), finding.failure

        def fails(candidate: Program) -> bool:
            failure = self.attempt(candidate, original.stage)
            return failure is not None and failure.symptom == original.symptom

        folder = folder.resolve() / f"{self.name}-{finding.name}"
        trial = self.trial(shrink(program, fails) if shrinks else program, folder)
        failure = trial.run(original.stage)
        lines = [f"cd {shlex.quote(str(folder))}", *(failure or original).commands, ""]
        lines += [line[:400] for line in trial.describe_inputs()]
        details = failure.details if failure else "This did not happen again."
        lines += ["", f"{original.stage}: {original.symptom}", *(line[:400] for line in details.splitlines()[:12])]
        text = "".join(f"// {line}".rstrip() + "\n" for line in lines) + (folder / "model.mlir").read_text()
        (folder / "reproducer.mlir").write_text(text)
        return text

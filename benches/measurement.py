"""Measures time and peak memory, and prints the results as Markdown tables."""

import math
import os
import pickle
import subprocess
import sys
import time
from itertools import chain, islice
from pathlib import Path

# `run.py --rounds` sets this.
round_count = 3


def measure_min_times(*calls, seconds=1.0):
    """Return the minimum time of each of `calls`, after repeating each for `seconds` in total.

    The calls are interleaved, so that a temporary load on the machine affects all of them.
    """
    min_times = [math.inf] * len(calls)
    for _ in range(round_count):
        for index, call in enumerate(calls):
            deadline = time.perf_counter() + seconds / round_count
            while True:
                start = time.perf_counter()
                call()
                end = time.perf_counter()
                min_times[index] = min(min_times[index], end - start)
                if end > deadline:
                    break
    return min_times


def measure_min_time_by_name(variants_by_name):
    """Return the time of the fastest call in each list of `variants_by_name`, all interleaved."""
    times = iter(measure_min_times(*chain.from_iterable(variants_by_name.values())))
    return {name: min(islice(times, len(calls))) for name, calls in variants_by_name.items()}


def measure_peak_memory(call):
    """Return the peak increase in resident memory during `call`, in bytes, including its result.

    Memory that an allocator has retained would hide the allocations of `call`, so it runs in a
    subprocess whose allocators retain none. Return NaN if the platform is not Linux, or if `call`
    cannot be pickled.
    """
    if sys.platform != "linux":
        return math.nan
    allocator_settings = {
        "MALLOC_MMAP_THRESHOLD_": "65536",
        "MALLOC_TRIM_THRESHOLD_": "0",
        "_RJEM_MALLOC_CONF": "dirty_decay_ms:0,muzzy_decay_ms:0",
    }
    try:
        pickled_call = pickle.dumps(call)
    except (pickle.PicklingError, TypeError, AttributeError):  # Lambdas and some libraries' models.
        return math.nan
    command = [sys.executable, __file__]
    environment = os.environ | allocator_settings
    return int(subprocess.check_output(command, input=pickled_call, env=environment))


def _read_status_bytes(field):
    return 1024 * int(Path("/proc/self/status").read_text().split(field)[1].split()[0])


def _measure_rss_increase(call):
    call()  # The first call loads the code and starts the thread pools.
    Path("/proc/self/clear_refs").write_text("5")  # This resets the peak resident set size.
    initial_rss = _read_status_bytes("VmRSS:")
    result = call()
    peak_rss = _read_status_bytes("VmHWM:")
    del result
    return peak_rss - initial_rss


def format_number(number):
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def format_ratio(ratio):
    return f"{format_number(ratio)}×"


def format_time(seconds):
    return f"{format_number(seconds * 1e3)} ms"


def format_size(byte_count):
    return "not measured" if math.isnan(byte_count) else f"{byte_count / 1e6:,.0f} MB"


def print_header(title, *column_names):
    print(f"\n### {title}\n")
    print_row(*column_names)
    print_row(*["---"] * len(column_names))


def print_row(*fields):
    print("| " + " | ".join(fields) + " |", flush=True)


def print_comparison(title, cases):
    """Measure and print `cases`, each of which is (title, call, baseline title, baseline call)."""
    print_header(title, "Call", "Time", "Extra memory", "Baseline", "Baseline time", "Speed-up")
    for case_title, call, baseline_title, baseline_call in cases:
        call_time, baseline_time = measure_min_times(call, baseline_call)
        print_row(
            case_title,
            format_time(call_time),
            format_size(measure_peak_memory(call)),
            baseline_title,
            format_time(baseline_time),
            format_ratio(baseline_time / call_time),
        )


if __name__ == "__main__":
    print(_measure_rss_increase(pickle.load(sys.stdin.buffer)))

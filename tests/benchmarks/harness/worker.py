"""The process of one side of a case. It times a turn whenever the parent asks for one."""

import os
import pickle
import re
import sys
import time
from pathlib import Path

TURN_SECONDS = 0.1


def get_peak_megabytes():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def time_call(work, clock):
    start = clock()
    answer = work()
    return clock() - start, answer


def main():
    # The peers print, also from compiled code, so the replies need a descriptor of their own.
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    prepare, size, seed, uses_cpu_time = pickle.load(requests)
    clock = time.process_time if uses_cpu_time else time.perf_counter
    try:
        work = prepare(size, seed)
        seconds, answer = time_call(work, clock)
    except ModuleNotFoundError as error:
        pickle.dump(error, replies)
        return
    pickle.dump((seconds, get_peak_megabytes(), answer() if callable(answer) else answer), replies)
    while requests.read(1):
        times, deadline = [], clock() + TURN_SECONDS
        while not times or clock() < deadline:
            times.append(time_call(work, clock)[0])
        pickle.dump(min(times), replies)


if __name__ == "__main__":
    main()

"""PostgreSQL through ODBC, beside the same server through its own driver."""
from statistics import median

from bench_latency import latencies
from bench_throughput import rate
from frame import heading, report, scaled, smsbridge_on


def main():
    heading("Through ODBC")
    own, odbc = (median(latencies(smsbridge_on, engine, scaled(100), longest_pause=0.1))
                 for engine in ("postgres", "odbc"))
    report("INSERT to PDU, median", odbc, "ms", ("libpq", own))
    for count in (scaled(2000), scaled(20_000)):
        own, odbc = (rate(smsbridge_on, engine, 1, count)[1] for engine in ("postgres", "odbc"))
        report(f"{count:,} rows through 1 modem", odbc, "/s", ("libpq", own))


if __name__ == "__main__":
    main()

#include "bench/micro/shim.h"

#include <benchmark/benchmark.h>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <memory>
#include <string>

namespace {

// Google Benchmark calls a benchmark again and again to find its number of iterations. Keeping the
// latest fixture open saves refilling it each time, and lets those first calls warm it up.
struct {
    std::string name;
    const micro_operation *operation;
    void *fixture;
} latest;

void close_latest() {
    if (latest.operation && latest.operation->close)
        latest.operation->close(latest.fixture);
    latest = {};
}

void measure(benchmark::State &state, const std::string &name, const micro_operation *operation,
             const void *details, int64_t size) {
    // The other threads wait for this one at the top of the loop, and it for them at the bottom.
    bool leads = state.thread_index() == 0;
    if (leads && latest.name != name) {
        close_latest();
        latest = {name, operation,
                  operation->open ? operation->open(details, size) : const_cast<void *>(details)};
    }
    if (operation->pinned)
        micro_pin(state.thread_index());
    while (state.KeepRunningBatch(state.max_iterations))
        operation->run(latest.fixture, state.max_iterations);
    if (operation->pinned)
        micro_unpin();

    // Counted in a shorter, untimed pass. Every benchmark has this counter and no other, because
    // the CSV reporter aborts on one that the first benchmark lacked.
    if (leads) {
        int64_t count = state.max_iterations / 8 + 1;
        state.counters["allocations"] =
            double(micro_count_allocations(operation, latest.fixture, count)) / double(count);
    }
}

void add(const std::string &name, const micro_operation *operation, const void *details,
         int64_t size, int most_threads) {
    auto *added = benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State &state) {
        measure(state, name, operation, details, size);
    });
    // The defaults would time the calling thread alone, and miss what the workers do.
    added->UseRealTime()->MeasureProcessCPUTime();
    if (operation->threaded)
        added->ThreadRange(1, most_threads);
}

// Debian's build of the library warns that it is a debug build, which is not so of what it times.
class WithoutDebugWarning : public std::streambuf {
    std::string line;

    int overflow(int character) override {
        line += char(character);
        if (character == '\n') {
            if (line.find("built as DEBUG") == std::string::npos)
                std::cerr << line;
            line.clear();
        }
        return character;
    }
};

// Makes every version of the library report alike, in whichever format `inner` writes.
class Mended : public benchmark::BenchmarkReporter {
    std::unique_ptr<BenchmarkReporter> inner;

    static void mend(Run &run) {
        // Version 1.7 gives a counter that is always zero a variation of NaN, which is not JSON.
        for (auto &[name, counter] : run.counters)
            if (std::isnan(counter.value))
                counter.value = 0;
        if (BENCHMARK_SUMS_THREAD_TIMES && run.aggregate_unit == benchmark::kTime) {
            run.real_accumulated_time /= double(run.threads);
            run.cpu_accumulated_time /= double(run.threads);
        }
    }

    bool ReportContext(const Context &context) override {
        inner->SetOutputStream(&GetOutputStream());
        inner->SetErrorStream(&GetErrorStream());
        return inner->ReportContext(context);
    }

    void ReportRuns(const std::vector<Run> &runs) override {
        std::vector<Run> mended = runs;
        for (Run &run : mended)
            mend(run);
        inner->ReportRuns(mended);
    }

    void Finalize() override {
        inner->Finalize();
    }

  public:
    explicit Mended(BenchmarkReporter *reporter) : inner(reporter) {}
};

// The library does not tell what it has parsed. As there, the last flag wins, then the environment.
std::string setting(int argc, char **argv, const std::string &flag, const char *variable) {
    for (int i = argc - 1; i > 0; i--)
        if (std::string(argv[i]).rfind(flag, 0) == 0)
            return argv[i] + flag.size();
    const char *value = std::getenv(variable);
    return value ? value : "";
}

benchmark::BenchmarkReporter *new_file_reporter(const std::string &format) {
    if (format == "console")
        return new benchmark::ConsoleReporter(benchmark::ConsoleReporter::OO_None);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // but the library still offers the flag
    if (format == "csv")
        return new benchmark::CSVReporter;
#pragma GCC diagnostic pop
    return new benchmark::JSONReporter;
}

// The library calls this for a flag with a bad value, and would then exit as if all were well.
void refuse_value() {
    std::cerr << "poolbench: a --benchmark_ flag has a bad value (see poolbench micro --help)\n";
    std::exit(2);
}

// The library lets a failure to start one of its threads end in std::terminate.
[[noreturn]] void report_missing_thread() {
    std::cerr << "poolbench: a benchmark ran out of threads or memory (see ulimit -u)\n";
    std::_Exit(1);
}

} // namespace

void shim_add(const micro_operation *operation, int most_threads) {
    for (const micro_subject *subject = operation->subjects; subject->name; subject++) {
        std::string name = std::string(operation->name) + "/" + subject->name;
        if (!operation->size_name)
            add(name, operation, subject->details, 0, most_threads);
        for (const int64_t *size = operation->sizes; size && *size; size++)
            add(name + "/" + operation->size_name + ":" + std::to_string(*size), operation,
                subject->details, *size, most_threads);
    }
}

void shim_describe(const char *key, const char *value) {
    benchmark::AddCustomContext(key, value);
}

bool shim_run(int argc, char **argv) {
    bool to_file = !setting(argc, argv, "--benchmark_out=", "BENCHMARK_OUT").empty();
    Mended file(
        new_file_reporter(setting(argc, argv, "--benchmark_out_format=", "BENCHMARK_OUT_FORMAT")));
    std::set_terminate(report_missing_thread);
    benchmark::Initialize(&argc, argv, refuse_value);
    if (benchmark::ReportUnrecognizedArguments(argc, argv))
        return false;

    WithoutDebugWarning filter;
    std::ostream messages(&filter);
    Mended display(benchmark::CreateDefaultDisplayReporter());
    display.SetErrorStream(&messages);
    size_t selected = benchmark::RunSpecifiedBenchmarks(&display, to_file ? &file : nullptr);
    close_latest();
    benchmark::Shutdown();
    return selected > 0;
}

"""The bus: its simulation, its routed chains, its largest sizes and its intervals' coverage."""

from functools import partial
from random import Random

lazy import ciw
lazy import simpy

from tests.benchmarks.harness import (
    Case,
    Peer,
    create_product_command,
    format_milliseconds,
    measure_commands,
    print_header,
    print_row,
    run_cases,
)
lazy from engine.bus import Bus
lazy from engine.bus.simulation import simulate as simulate_in_release
lazy from engine.bus.simulation.runner import simulate

COVERAGE_SEED_COUNT = 200
MAX_COVERAGE_ARRIVALS = 10_000
COVERAGE_MODELS = [
    {"arrival": 1},
    {"arrival": "0.2", "places": 0, "routing": "shortest"},
    {"arrival": 2, "routing": "round-robin"},
    {"arrival": 8, "places": 3},
    {"arrival": 1, "places": "inf"},
    {"arrival": 6, "cores": 8},
]
COMMANDS = [
    "bus",
    "bus --symbolic",
    "bus --symbolic --places 9 --routing shortest",
    "bus --cores 1000 --places 4000",
    "bus --cores 1000 --places 4000 --lambda 1000",
    "bus --simulate 1000000",
]


def prepare_simulation(routing, size, seed, is_release=False):
    """Both setups run on the same messages, where a peer runs one."""
    function, bus = simulate_in_release if is_release else simulate, Bus(routing=routing)
    return lambda: function(bus, size, seed)["separate"]["loss_probability"].mean


def prepare_simpy_simulation(routing, size, seed):
    def work():
        random, environment, losses = Random(seed), simpy.Environment(), []
        buses = [simpy.Resource(environment) for _ in range(2)]

        def serve_message(bus):
            with bus.request() as request:
                yield request
                yield environment.timeout(random.expovariate())

        def generate_messages():
            for index in range(size):
                yield environment.timeout(random.expovariate())
                bus, other = buses if random.random() < 0.5 else buses[::-1]
                if routing == "shortest":
                    bus = min(bus, other, key=lambda option: option.count + len(option.queue))
                if bus.queue:
                    losses.append(index)
                else:
                    environment.process(serve_message(bus))

        environment.process(generate_messages())
        environment.run()
        return len(losses) / size

    return work


def prepare_ciw_simulation(routing, size, seed):
    """Ciw's routers block at a full queue, so the choice is made on arrival, where it rejects."""

    class ShortestArrivalNode(ciw.ArrivalNode):
        def release_individual(self, next_node, next_individual):
            (other,) = (bus for bus in self.simulation.transitive_nodes if bus is not next_node)
            shortest = min(next_node, other, key=lambda bus: bus.number_of_individuals)
            super().release_individual(shortest, next_individual)

    def work():
        ciw.seed(seed)
        network = ciw.create_network(
            arrival_distributions=[ciw.dists.Exponential(0.5)] * 2,
            service_distributions=[ciw.dists.Exponential(1)] * 2,
            number_of_servers=[1, 1],
            queue_capacities=[1, 1],
            routing=[[0.0, 0.0], [0.0, 0.0]],
        )
        arrival_node = ShortestArrivalNode if routing == "shortest" else ciw.ArrivalNode
        simulation = ciw.Simulation(network, arrival_node_class=arrival_node)
        simulation.simulate_until_max_customers(size, method="Arrive")
        return 1 - simulation.nodes[0].number_accepted_individuals / size

    return work


def prepare_routed_wait(places, seed):
    return lambda: Bus(1.5 + seed % 7 / 20, places=places, routing="shortest").separate.wait


def create_simulation_cases(routing):
    name, prepare = f"Simulation, {routing} routing", partial(prepare_simulation, routing)
    peers = [
        Peer("SimPy", partial(prepare_simpy_simulation, routing)),
        Peer("Ciw", partial(prepare_ciw_simulation, routing)),
    ]
    release = partial(prepare, is_release=True)
    return [
        Case(name, (30_000,), prepare, peers, release, tolerance=0.15),
        Case(name, (1_000_000,), prepare, (), release, tolerance=0.03),
    ]


CASES = [
    *create_simulation_cases("shortest"),
    *create_simulation_cases("random"),
    Case("Wait, shortest routing", (10, 100), prepare_routed_wait, (), prepare_routed_wait),
]


def run_commands(settings):
    if lines := list(filter(settings.is_selected, COMMANDS)):
        print_header("The bus's commands, as JSON", "Command", "ms", "MB", "× the first")
        commands = [create_product_command(*line.split(), "--format", "json") for line in lines]
        results = measure_commands(settings, commands)
        for line, (seconds, megabytes, status, *_) in zip(lines, results, strict=True):
            assert status == 0, line
            ratio = f"{seconds / results[0].seconds:.1f}"
            print_row(f"`{line}`", format_milliseconds(seconds), round(megabytes), ratio)


def measure_coverage(bus, first_seed):
    """Return each interval's coverage in the shortest run that has it, where it is least."""
    required = {
        (setup, measure): int(estimate.required_arrivals)
        for setup, estimates in simulate(bus, 100).items()
        for measure, estimate in estimates.items()
        if 0 < estimate.required_arrivals <= MAX_COVERAGE_ARRIVALS
    }
    seeds = range(first_seed, first_seed + COVERAGE_SEED_COUNT)
    runs = {count: [simulate(bus, count, seed) for seed in seeds] for count in {*required.values()}}
    coverages = []
    for (setup, measure), count in required.items():
        exact, estimates = (
            getattr(bus.setups[setup], measure),
            [run[setup][measure] for run in runs[count]],
        )
        coverages.append(sum(low <= exact <= high for _, low, high, _ in estimates) / len(seeds))
    return coverages


def run(settings):
    run_cases(settings, "The bus", CASES)
    run_commands(settings)
    if settings.is_selected("coverage"):
        print_header("Coverage of the 95% intervals", "Model", "Intervals", "Mean", "Least")
        for model in COVERAGE_MODELS:
            coverages = measure_coverage(Bus(**model), settings.seed * COVERAGE_SEED_COUNT)
            name = ", ".join(f"{field} {value}" for field, value in model.items())
            print_row(
                name,
                len(coverages),
                f"{sum(coverages) / len(coverages):.1%}",
                f"{min(coverages):.1%}",
            )

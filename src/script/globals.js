// Builds the globals that a scene's code sees, from the host's functions.
(host) => {
    // A read-only object whose entries are fetched when they are read.
    const view = (read, names) => new Proxy({}, {
        get: (_, key) => typeof key === "string" ? read(key) ?? undefined : undefined,
        has: (_, key) => names().includes(key),
        ownKeys: names,
        getOwnPropertyDescriptor: (_, key) =>
            names().includes(key) ? {value: read(key), enumerable: true, configurable: true} : undefined,
        set: () => false,
    });
    const keys = ["counts", "through_times", "avg_through_times", "wait_times", "avg_wait_times", "resource_utilization"];
    const data = view(host.data, () => keys);
    globalThis.state = view((key) => key === "process_data" ? data : host.state(key), () => [...host.names(), "process_data"]);
    globalThis.context = {step: host.step, globals: host.globals};
    globalThis.hstd = {random: host.random, stats: host.stats};
    Math.random = host.random;
    delete globalThis.Atomics;
}

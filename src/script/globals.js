// Builds the globals that a scene's code sees, from the host's functions.
(host) => {
    // An object whose entries are fetched when they are read.
    const view = (read, names, traps) => new Proxy({}, {
        get: (_, key) => typeof key === "string" ? read(key) : undefined,
        has: (_, key) => names().includes(key),
        ownKeys: names,
        getOwnPropertyDescriptor: (_, key) =>
            names().includes(key) ? {value: read(key), enumerable: true, configurable: true, writable: true} : undefined,
        ...traps,
    });
    const keys = ["counts", "through_times", "avg_through_times", "wait_times", "avg_wait_times", "resource_utilization"];
    const data = view((key) => host.data(key) ?? undefined, () => keys, {set: () => false});

    // The names that each agent's code has made up.
    const agents = [];
    const madeUp = () => agents[host.agent()] ??= new Map();
    const read = (key) => {
        const value = key === "process_data" ? data : host.state(key);
        if (value !== undefined && value !== null) return value;
        return madeUp().has(key) ? madeUp().get(key) : builtIn(key);
    };
    const write = (key, value) => {
        const isNumber = typeof value === "number" || typeof value === "boolean";
        if (!host.write(key, isNumber ? Number(value) : NaN)) madeUp().set(key, value);
    };
    const builtIn = (key) => key === "get" ? read : key === "set" ? write : key === "age" ? host.step() : undefined;
    globalThis.state = view(read, () => [...host.names(), ...madeUp().keys(), "process_data"], {
        set: (_, key, value) => (write(String(key), value), true),
        deleteProperty: (_, key) => (madeUp().delete(key), true),
    });

    globalThis.context = {step: host.step, globals: host.globals};
    globalThis.hstd = globalThis.hash_stdlib = {random: host.random, stats: host.stats, generateAgentID: host.uuid};
    globalThis.console = {log() {}, info() {}, warn() {}, error() {}, debug() {}};
    Math.random = host.random;
    delete globalThis.Atomics;
}

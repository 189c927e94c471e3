// Prometheus metrics. No label names a person, a machine or a project.
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';

export interface Metrics {
  registry: Registry;
  requests: Histogram<'route' | 'status'>;
  events: Counter;
  notices: Counter<'outcome'>;
}

export function createMetrics(now: () => { machines: number; screens: number; isReady: boolean }): Metrics {
  const registry = new Registry();
  const named = (name: string, help: string): { name: string; help: string; registers: Registry[] } => ({
    name: `agency_hold_hub_${name}`,
    help,
    registers: [registry],
  });
  const gauge = (name: string, help: string, read: () => number): Gauge =>
    new Gauge({
      ...named(name, help),
      collect() {
        this.set(read());
      },
    });
  collectDefaultMetrics({ register: registry });
  gauge('machine_streams', 'Open streams to machines, one for each of their projects.', () => now().machines);
  gauge('screen_streams', 'Open streams to browsers.', () => now().screens);
  gauge('database_up', '1 while the database answers.', () => Number(now().isReady));
  return {
    registry,
    requests: new Histogram({
      ...named('request_seconds', 'Time to answer, by route and status.'),
      labelNames: ['route', 'status'],
    }),
    events: new Counter(named('events_total', "Machines' events that this process has stored.")),
    notices: new Counter({ ...named('notices_total', 'Tries to send a notice, by outcome.'), labelNames: ['outcome'] }),
  };
}

// Loaded before each framework, so that none can reach past loopback, whatever its settings say.
import { Socket } from "node:net";

const connect = Socket.prototype.connect;

Socket.prototype.connect = function (...args) {
  const [target, named] = args.flat();
  const host = (typeof target === "object" ? target.host : named) ?? "localhost";
  if (typeof host !== "string" || ["localhost", "127.0.0.1", "::1"].includes(host))
    return connect.apply(this, args);
  process.nextTick(() => this.destroy(new Error(`the tests are offline, and ${host} is not loopback`)));
  return this;
};

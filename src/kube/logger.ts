type LogMethod = (fields: Record<string, unknown>, message: string) => void;

/** The part of pino that is used: constant messages, with what varies in fields. */
export interface Logger {
  debug: LogMethod;
  info: LogMethod;
  warn: LogMethod;
  error: LogMethod;
}

export const silentLogger: Logger = { debug() {}, info() {}, warn() {}, error() {} };

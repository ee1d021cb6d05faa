export interface Stored<T> {
  read(): T | undefined;
  write(value: T): void;
}

/** A value in web storage. Where that is full or forbidden, the page works on and only forgets. */
export function stored<T>(area: "localStorage" | "sessionStorage", name: string): Stored<T> {
  const key = `pushback-${name}`;
  return {
    read() {
      try {
        return JSON.parse(window[area].getItem(key) ?? "") as T;
      } catch {
        return undefined;
      }
    },
    write(value) {
      try {
        window[area].setItem(key, JSON.stringify(value));
      } catch (error) {
        console.warn(error);
      }
    },
  };
}

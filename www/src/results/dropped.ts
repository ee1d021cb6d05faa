// Files and folders from a drop or a picker, each file named by its path.
import type { Source } from "pushback-env/read";

const MOST_FILES = 20_000;

const named = (file: File, name: string): Source => ({
  name,
  size: file.size,
  stream: () => file.stream(),
  slice: (start, end) => file.slice(start, end),
});

export const pickedFiles = (files: Iterable<File>): Source[] =>
  [...files].map((file) => named(file, file.webkitRelativePath || file.name));

async function gather(entry: FileSystemEntry, path: string, found: Source[]): Promise<void> {
  if (found.length > MOST_FILES)
    throw new Error(`That is over ${MOST_FILES} files: choose a smaller folder.`);
  if (entry.isFile)
    return void found.push(
      named(await new Promise((...settle) => (entry as FileSystemFileEntry).file(...settle)), path),
    );
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const more = (): Promise<FileSystemEntry[]> => new Promise((...settle) => reader.readEntries(...settle));
  for (let batch; (batch = await more()).length > 0;) {
    for (const inner of batch.filter(({ name }) => !/^(\.|node_modules$)/.test(name)))
      await gather(inner, `${path}/${inner.name}`, found);
  }
}

export async function droppedFiles({ items }: DataTransfer): Promise<Source[]> {
  // The browser empties the list at the first `await`.
  const given = [...items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const [found, folders] = [[] as Source[], new Set<string>()];
  for (const { entry, file } of given) {
    if (entry?.isDirectory) {
      const name = folders.has(entry.name) ? `${entry.name} (${folders.size + 1})` : entry.name;
      folders.add(name);
      const before = found.length;
      await gather(entry, name, found);
      if (found.length === before) throw new Error(`${name} has no files.`);
    } else if (file) found.push(named(file, file.name));
  }
  return found;
}

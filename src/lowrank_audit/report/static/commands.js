// Rewrites the commands shown on the page, so that they run in any shell and from any folder.
"use strict";

const commands = (() => {
  const { program } = document.body.dataset; // the launcher script, relative to the run's folder

  /** The page stores no path of the machine that made it, but on disk it can read its own URL. */
  function runFolder() {
    const match = location.pathname.match(/^(.*\/)results\/report\/index\.html$/);
    return location.protocol === "file:" && match ? decodeURIComponent(match[1]) : "";
  }

  function quoteForShell(word) {
    return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  }

  const launcher = quoteForShell(runFolder() + program);

  /** Makes a lowrank-audit command call the run's own launcher. Any other command is left alone. */
  function withLauncher(command) {
    const [first, ...rest] = command.split(" ");
    return [program, "lowrank-audit"].includes(first) ? [launcher, ...rest].join(" ") : command;
  }

  for (const code of document.querySelectorAll(".command")) code.textContent = withLauncher(code.textContent);
  return { withLauncher };
})();

// Starts `loewner lsp`, which does all the work.
const { window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = workspace.getConfiguration("loewner").get("path");
  const documentSelector = [
    // Packages are sent too, for their macros.
    { scheme: "file", pattern: "**/*.{claims,tex,ltx,sty,cls,md,markdown,qmd,Rmd,rmd,Rnw,rnw}" },
    ...["claims", "latex", "markdown"].map((language) => ({ scheme: "untitled", language })),
  ];
  client = new LanguageClient("loewner", "loewner", { command, args: ["lsp"] }, { documentSelector });
  return client.start().catch(() => {
    window.showErrorMessage(`Could not start "${command} lsp". Install loewner, or set loewner.path.`);
  });
};

exports.deactivate = () => client?.stop();

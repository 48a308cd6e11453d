- id: loewner
  name: loewner
  description: Check the claims files and notes that are being committed.
  entry: loewner check --force-exclude --quiet
  language: python
  files: (?i)\.(claims|tex|ltx|md|markdown|rmd|qmd|rnw|ipynb)$
  require_serial: true

- id: loewner-all
  name: loewner (whole project)
  description: Check the whole project, since an edit to macros, settings or an included file bears on other files.
  entry: loewner check --force-exclude --quiet .
  language: python
  always_run: true
  pass_filenames: false

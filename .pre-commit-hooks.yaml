- id: resumelint
  name: resumelint
  description: Find the ways a training script fails to resume from its checkpoint.
  entry: resumelint --force-exclude
  language: python
  types_or: [python, jupyter]
  require_serial: true

- id: resumelint-fix
  name: resumelint --fix
  description: Repair the ways a training script fails to resume from its checkpoint.
  entry: resumelint --force-exclude --fix
  language: python
  types_or: [python, jupyter]
  require_serial: true

code: RSM603
name: litdata-remote-checkpoint
severity: error
strict: false
fix: none
summary: litdata's `optimize` cannot find its own progress files on some releases.
finds: >-
  `optimize(use_checkpoint=True)` with a remote `output_dir` (`s3://`, `gs://` or `r2://`) on litdata 0.2.68 to
  0.2.75, or with a local one on 0.2.68. If the version is not known, the finding is a warning.
  A folder that comes from an option is judged by its default.
consequence: >-
  The progress file is stored under a path with its end cut off, where the resume does not look. An interrupted job
  processes all its inputs again. Require `litdata>=0.2.76`.
silent:
  - The project uses a release outside that range.
  - The output is local, on any release but 0.2.68.
evidence: source
sources:
  - title: Uploads cut the path of the progress file (Lightning-AI/litData)
    url: https://github.com/Lightning-AI/litData/issues/888
  - title: A repair that keeps the path whole (Lightning-AI/litData)
    url: https://github.com/Lightning-AI/litData/pull/889
requirements:
  - litdata==0.2.75
correct_requirements:
  - litdata==0.2.76
faulty: |
  from pathlib import Path

  from litdata import optimize


  def read(path):
      return {"text": Path(path).read_text()}


  if __name__ == "__main__":
      optimize(
          fn=read,
          inputs=sorted(str(path) for path in Path("texts").glob("*.txt")),
          output_dir="s3://my-bucket/texts",
          chunk_bytes="64MB",
          use_checkpoint=True,
      )
correct: |
  from pathlib import Path

  from litdata import optimize


  def read(path):
      return {"text": Path(path).read_text()}


  if __name__ == "__main__":
      optimize(
          fn=read,
          inputs=sorted(str(path) for path in Path("texts").glob("*.txt")),
          output_dir="s3://my-bucket/texts",
          chunk_bytes="64MB",
          use_checkpoint=True,
      )
messages:
  default:
    text: The progress file is written under a cut path ({origin}), so a resume never finds it and redoes all the work
    help: Require litdata>=0.2.76.
  unpinned:
    text: On {releases}, the progress file is written under a cut path, so a resume redoes all the work
    help: Require litdata>=0.2.76.

code: RSM604
name: litdata-multinode-append
severity: error
strict: false
fix: none
summary: litdata's `optimize` lists old chunks once per node when it appends.
finds: >-
  `optimize(mode="append")` on more than one node, on litdata 0.2.13 to 0.2.72. If the version is not known, the
  finding is a warning. A mode that comes from an option counts if `append` is its default or one of its choices.
consequence: >-
  Each node adds the existing chunks to its own index, and the merged index lists them once per node. Training then
  reads the old samples that many times in each epoch. Require `litdata>=0.2.73`.
silent:
  - The job runs on one node.
  - The project uses a release outside that range.
evidence: run
sources:
  - title: Appending on several nodes duplicates existing chunks (Lightning-AI/litData)
    url: https://github.com/Lightning-AI/litData/issues/865
  - title: The repair (Lightning-AI/litData)
    url: https://github.com/Lightning-AI/litData/pull/866
requirements:
  - litdata==0.2.72
correct_requirements:
  - litdata==0.2.73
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
          mode="append",
          num_nodes=4,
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
          mode="append",
          num_nodes=4,
      )
messages:
  default:
    text: Appending on several nodes lists the old chunks once for each node ({origin}), so their data is repeated
    help: Require litdata>=0.2.73.
  unpinned:
    text: On {releases}, appending on several nodes lists the old chunks once for each node, so their data is repeated
    help: Require litdata>=0.2.73.

# The standard library, and the launchers, progress bars and loggers that training scripts share.
format: 1
library: python
harmless: [tqdm, rich, wandb, tensorboardX, mlflow, loguru, yaml, omegaconf, fsspec, scipy, sklearn, pandas, matplotlib,
           PIL, einops, packaging, typing_extensions]
aliases:
  tqdm.(notebook|autonotebook|std|rich): tqdm
  tqdm.asyncio: tqdm.auto
  tqdm.auto.trange: tqdm.trange
  # Each is more than any score.
  numpy.(inf|Inf|infty) torch.inf sys.(maxsize|float_info.max): math.inf
classes:
  random.Random:
    role: generator
    params: [seed]
    traits: [refused]
    methods:
      seed: {effect: seed, params: [seed]}
      getstate: capture
      setstate: {effect: restore, params: [data]}
      random uniform gauss randint randrange choice choices sample: draw
      shuffle: {effect: draw, traits: [in-place]}
  concurrent.futures.ProcessPoolExecutor:
    role: settings
    methods:
      submit: {effect: launch, params: [function], traits: [rest-follows]}
  concurrent.futures.ThreadPoolExecutor:
    role: settings
    methods:
      submit:
        {effect: launch, params: [function], of: concurrent.futures.Future,
         traits: [rest-follows, background, joined-at-exit, shares-memory]}
      shutdown __exit__: wait
  concurrent.futures.Future:
    role: settings
    methods:
      result exception done: wait
  threading.(Lock|RLock):
    role: settings
    methods:
      acquire __exit__: wait
  # Python has no such class. It stands for a thread or a process whose function has been followed.
  threading.LaunchedThread:
    role: settings
    methods:
      start: value
      join is_alive: wait
  argparse.Namespace types.SimpleNamespace:
    role: settings
    traits: [refused, namespace]
  argparse.ArgumentParser:
    role: settings
    methods:
      add_argument: {effect: note, of: option}
      set_defaults: {effect: note, of: option-defaults}
      add_argument_group add_mutually_exclusive_group add_subparsers add_parser: same
      error exit: {effect: note, of: exit, traits: [common-name]}
      parse_args: {effect: build, of: argparse.Namespace}
functions:
  (pickle|dill|cloudpickle|json|yaml).dump yaml.safe_dump: {effect: save, params: [obj, fp], use: {data: obj, path: fp}}
  (pickle|dill|cloudpickle|json).load yaml.(load|safe_load|full_load|unsafe_load): {effect: load, params: [path]}
  (pickle|json).loads: {effect: load, params: [path]}
  (pickle|json).dumps: {effect: serialise, params: [data]}
  joblib.dump: {effect: save, params: [value, filename], use: {data: value, path: filename}}
  joblib.load: {effect: load, params: [filename], use: {path: filename}}
  os.(replace|rename) shutil.move: {effect: rename, params: [src, dst], use: {subject: src, path: dst}}
  shutil.(copy|copy2|copyfile|copytree) os.(link|symlink): {effect: copy, params: [src, dst], use: {subject: src, path: dst}}
  os.(remove|unlink) shutil.rmtree: {effect: remove, params: [path], use: {subject: path}}
  glob.(glob|iglob): {effect: listing, params: [pathname], use: {pattern: pathname}}
  os.(listdir|scandir): {effect: listing, params: [path]}
  os.(mkdir|makedirs): {effect: note, params: [path], of: make-folder}
  os.chdir contextlib.chdir: {effect: note, of: changes-folder}
  os.path.join: join
  os.environ.(setdefault|update): {effect: note, params: [key, value], of: environment}
  pathlib.(Path|PurePath|PosixPath|Path.cwd): {effect: join, traits: [refused]}
  builtins.open (io|gzip|fsspec).open os.fspath os.path.(abspath|expanduser|realpath|normpath): same
  datetime.datetime.now: {effect: value, traits: [refused]}
  collections.deque: {effect: value, traits: [refused, drains]}
  copy.(deepcopy|copy): deepcopy
  dataclasses.asdict builtins.vars: fields
  functools.partial: partial
  operator.(lt|gt|le|ge): operator
  itertools.islice: {effect: skip, traits: [slice]}
  itertools.cycle: cycle
  itertools.count: count
  itertools.chain: chain
  tqdm.tqdm rich.progress.track: {effect: lazy, params: [iterable], use: {subject: iterable}}
  # Its constructor calls iter() on what it is given, and the loop calls it again.
  tqdm.auto.tqdm: {effect: lazy, params: [iterable], use: {subject: iterable}, traits: [opens]}
  builtins.print logging.(info|debug|warning|error) wandb.log mlflow.log_metric* loguru.logger.* tqdm.tqdm.write: show
  signal.signal: {effect: handler, params: [signalnum, handler], use: {function: handler}}
  atexit.register: {effect: handler, params: [function]}
  threading.Thread:
    {effect: launch, use: {function: target}, of: threading.LaunchedThread, traits: [background, joined-at-exit, shares-memory]}
  multiprocessing.Process: {effect: launch, use: {function: target}, of: threading.LaunchedThread, traits: [background, joined-at-exit]}
  threading.(Event|Condition|Semaphore|BoundedSemaphore|Barrier|enumerate|active_count): {effect: note, of: signalling}
  queue.(Queue|SimpleQueue) multiprocessing.(Event|Queue|active_children): {effect: note, of: signalling}
  ray.remote: same
  random.seed: {effect: seed, params: [a], use: {seed: a}, of: rng.random}
  random.getstate: {effect: capture, of: rng.random}
  random.setstate: {effect: restore, params: [data], of: rng.random}
  random.(random|uniform|gauss): {effect: draw, of: rng.random}
  random.(randint|randrange|choice|choices|sample): {effect: draw, of: rng.random, traits: [picks]}
  random.shuffle: {effect: draw, of: rng.random, traits: [picks, in-place]}
methods:
  info debug warning error print log log_dict log_metrics add_scalar add_scalars set_description set_postfix: show
  glob rglob: {effect: listing, params: [pattern], use: {path: self}}
  iterdir: {effect: listing, use: {path: self}}
  rename: {effect: rename, params: [path]}
  unlink: remove
  write write_text write_bytes: {effect: write, params: [data], use: {path: self}}
  mkdir: {effect: note, use: {subject: self}, of: make-folder}
  joinpath: join
  resolve absolute expanduser as_posix: same
  open: {effect: same, traits: [opens-file]}
  exists is_file is_dir startswith endswith isdigit lower upper strip split rsplit partition rpartition removeprefix: value
  removesuffix lstrip rstrip group zfill with_suffix with_name read read_text readline keys copy: value

# Measured on keras 3.16. Keras 2 was read in the source of tf-keras 2.22, and horovod in its own.
format: 1
library: keras
distributions: [tf-keras]
newest: 3.16.0
affected:
  # Before Keras 3, an optimizer need not have `build`, nor the callbacks a backup.
  older-keras: "<3"
harmless: [keras]
aliases:
  tensorflow(|.python|.compat.v1|.compat.v2).keras tf_keras keras_core keras.(models|saving): keras
  tensorflow.optimizers keras.optimizers.(legacy|experimental): keras.optimizers
  keras.callbacks.experimental: keras.callbacks
  horovod.tensorflow.keras: horovod.keras
loops:
  fit_compiled:
    hooks:
      train_start: on_train_begin(_)
      epoch_start: on_epoch_begin(epoch, _)
      batch_start: ["on_batch_begin(index, _)", "on_train_batch_begin(index, _)"]
      batch_end: ["on_batch_end(index, _)", "on_train_batch_end(index, _)"]
      epoch_end: on_epoch_end(epoch, _)
      train_end: on_train_end(_)
    names: {model: model, optimizer: optimizer, trainable: trainable, backup: BackupAndRestore, keyword_hooks: LambdaCallback}
files:
  # What `load_weights` does about the optimizer. A TensorFlow checkpoint, under any other name, restores it later.
  "*.weights.h5 *.keras": needs-built-optimizer
  "*.h5 *.hdf5": no-optimizer
classes:
  keras.(Model|Sequential) keras.applications.*[A-Z]*:
    role: model
    traits: [compiled]
    methods:
      compile: {effect: compile, params: [optimizer, loss], traits: [tells-class]}
      fit:
        effect: fit_compiled
        params: [x, y, batch_size, epochs, verbose, callbacks, validation_split, validation_data, shuffle, class_weight,
                 sample_weight, initial_epoch]
        use: {start: initial_epoch, stop: epochs}
      fit_generator:
        effect: fit_compiled
        params: [generator, steps_per_epoch, epochs, verbose, callbacks]
        use: {start: initial_epoch, stop: epochs nb_epoch}
      save save_weights: {effect: save_weights, params: [filepath], use: {path: filepath}, traits: [common-name]}
      load_weights: {effect: load_weights, params: [filepath], use: {path: filepath}, traits: [in-place, tells-class]}
      add build summary count_params get_config get_layer to_json predict: {effect: value, traits: [common-name]}
  keras.optimizers.[A-Z]*:
    role: optimizer
    params: [learning_rate]
    methods:
      apply_gradients: step
      apply minimize: {effect: step, traits: [common-name]}
  keras.optimizers.SGD:
    extends: keras.optimizers.[A-Z]*
    params: [learning_rate, momentum]
    traits: [stateless-without-momentum]
  keras.optimizers.schedules.[A-Z]*:
    role: settings
    traits: [counts-steps]
  keras.callbacks.[A-Z]*:
    role: settings
  keras.callbacks.LambdaCallback:
    role: settings
    traits: [hooks-by-keyword]
  horovod.keras.callbacks.LearningRate(Schedule|Warmup)Callback:
    role: settings
    traits: [rate-by-epoch]
  keras.callbacks.LearningRateScheduler:
    role: settings
    params: [schedule]
    traits: [rate-by-epoch]
  keras.callbacks.ModelCheckpoint:
    role: settings
    params: [filepath, monitor, verbose, save_best_only, save_weights_only, mode, save_freq, initial_value_threshold]
    use: {file: filepath, weights_only: save_weights_only, best_only: save_best_only,
          first_best: initial_value_threshold, best: best}
    traits: [saver, callback]
  keras.callbacks.BackupAndRestore:
    role: settings
    params: [backup_dir]
    use: {folder: backup_dir}
    traits: [backup, callback]
functions:
  keras.load_model:
    {effect: load_compiled, of: keras.Model, params: [filepath, custom_objects, compile],
     use: {path: filepath, with_optimizer: compile}, traits: [returns-state]}
  horovod.keras.load_model:
    {effect: load_compiled, of: keras.Model, params: [filepath], use: {path: filepath}, traits: [returns-state]}
  keras.save_model: {effect: save_weights, params: [model, filepath], use: {subject: model, path: filepath}}
  keras.(model_from_json|model_from_yaml|clone_model) keras.(Model|Sequential).from_config:
    {effect: build, of: keras.Model}
  horovod.keras.(DistributedOptimizer|broadcast): same
  horovod.keras.(rank|local_rank): rank

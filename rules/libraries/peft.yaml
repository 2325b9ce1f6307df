# Measured on peft 0.22. A network with an adapter counts as the network itself, which is changed in place.
format: 1
library: peft
newest: 0.22.0
aliases:
  peft.(peft_model|mixed_model|mapping|mapping_func|auto|utils|save_and_load|other): peft
functions:
  peft.get_peft_model: {effect: same, params: [model], use: {subject: model}, traits: [thaws]}
  peft.prepare_model_for_kbit_training: {effect: same, params: [model], use: {subject: model}}
  peft.(PeftModel|PeftModelFor*|PeftMixedModel).from_pretrained:
    effect: load_weights
    params: [model, model_id, adapter_name, is_trainable]
    use: {subject: model, path: model_id, trainable: is_trainable}
    traits: [passes-on, frozen, evaluates]
  peft.AutoPeftModel*.from_pretrained:
    effect: load_weights
    params: [pretrained_model_name_or_path, adapter_name, is_trainable]
    use: {path: pretrained_model_name_or_path, trainable: is_trainable}
    traits: [builds, returns-state, frozen, evaluates]
  peft.get_peft_model_state_dict: {effect: capture, params: [model], of: model}
  peft.set_peft_model_state_dict:
    {effect: restore, params: [model, peft_model_state_dict], of: model, use: {data: peft_model_state_dict}, traits: [in-place]}
  peft.load_peft_weights: {effect: load, params: [model_id], use: {path: model_id}}
methods:
  # Into an adapter that exists already, it keeps the gradients.
  load_adapter:
    effect: load_weights
    params: [model_id, adapter_name, is_trainable]
    use: {path: model_id peft_model_id, trainable: is_trainable}
    traits: [in-place, evaluates]
  print_trainable_parameters get_nb_trainable_parameters enable_input_require_grads gradient_checkpointing_enable: value

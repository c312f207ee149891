"""Loads a causal language model and samples JSON from it, constrained by llguidance."""

import inspect
from typing import Any

import jinja2
import llguidance
import llguidance.hf
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from agents.providers.base import ProviderError, Reply, Request, TooLong
from agents.providers.local.bounded_schema import bound_strings

_TOP_K = 50
# Free whitespace would let a model pad for ever. These spaces are the ones it expects.
_JSON_LAYOUT = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


class LocalModel:
    """Not thread-safe: LocalProvider holds the lock."""

    def __init__(self, model_id: str) -> None:
        self._model_id = model_id
        self._device = torch.accelerator.current_accelerator() if _has_gpu() else "cpu"
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(model_id, trust_remote_code=False)
            self._network, loading = AutoModelForCausalLM.from_pretrained(
                model_id,
                trust_remote_code=False,
                use_safetensors=True,  # the alternative is a pickle
                # Half precision is several times slower on most CPUs.
                dtype="auto" if _has_gpu() else torch.float32,
                output_loading_info=True,
            )
            # transformers only warns, and fills the gaps with random numbers.
            if loading["missing_keys"]:
                raise ValueError(f"its files lack {len(loading['missing_keys'])} of its weights")
            self._network.to(self._device)
            config = self._network.config.get_text_config()
            self._vocabulary = llguidance.hf.from_tokenizer(
                self._tokenizer, n_vocab=max(config.vocab_size, len(self._tokenizer))
            )
        except Exception as error:  # the hub, the loaders and torch share no narrower class
            raise ProviderError(
                f"The model {model_id} could not be loaded. Give the Hugging Face name or the "
                "folder of a causal language model that has safetensors weights and no code of "
                f"its own. Its first use by name needs the network. Cause: {_first_line(error)}"
            ) from error
        self._context: int | None = getattr(config, "max_position_embeddings", None)
        parameters = inspect.signature(self._network.forward).parameters
        # Otherwise the prompt's logits take a vocabulary-sized row for every token.
        self._forward_options = {"logits_to_keep": 1} if "logits_to_keep" in parameters else {}
        # Renamed partway through transformers 5.
        self._cache_name = "cache" if "cache" in parameters else "past_key_values"

    def generate(self, request: Request, temperature: float, max_tokens: int) -> Reply:
        prompt = self._encode(request)
        if self._context is not None:
            if len(prompt) >= self._context:
                raise TooLong(
                    f"The prompt has {len(prompt)} tokens, and {self._model_id} holds "
                    f"{self._context} with its reply. Shorten the prompt, for example with fewer "
                    "personas or sample posts, or choose a model with a longer context."
                )
            max_tokens = min(max_tokens, self._context - len(prompt))
        matcher = self._matcher(request)
        try:
            written = self._write(prompt, matcher, request.seed, temperature, max_tokens)
        except (RuntimeError, LookupError) as error:
            raise ProviderError(
                f"{self._model_id} failed while writing. If memory ran out, choose a smaller "
                f"model. Cause: {_first_line(error)}"
            ) from error
        if matcher.is_error():
            raise ProviderError(
                f"{self._model_id} cannot be held to the {request.role}'s reply format. "
                f"Choose another provider. Cause: {_first_line(matcher.get_error())}"
            )
        return Reply(
            text=self._vocabulary.decode_str(written),
            finish="complete" if matcher.is_accepting() else "truncated",
            model=self._model_id,
            input_tokens=len(prompt),
            output_tokens=len(written),
        )

    def _encode(self, request: Request) -> list[int]:
        joined = f"{request.system}\n\n{request.user}".strip()
        if not self._tokenizer.chat_template:
            return self._tokenizer.encode(f"{joined}\n\n")
        try:
            return self._encode_chat(system=request.system, user=request.user)
        except jinja2.TemplateError:  # some templates refuse a system turn
            return self._encode_chat(user=joined)

    def _encode_chat(self, **turns: str) -> list[int]:
        messages = [{"role": role, "content": text} for role, text in turns.items() if text]
        return self._tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_dict=False
        )

    def _matcher(self, request: Request) -> llguidance.LLMatcher:
        grammar = llguidance.LLMatcher.grammar_from_json_schema(
            bound_strings(request.schema, request.max_words, request.max_characters),
            overrides=_JSON_LAYOUT,
        )
        return llguidance.LLMatcher(self._vocabulary, grammar, log_level=0)

    def _write(
        self,
        prompt: list[int],
        matcher: llguidance.LLMatcher,
        seed: int,
        temperature: float,
        max_tokens: int,
    ) -> list[int]:
        # transformers' generate() draws from torch's global generator, so we loop ourselves.
        generator = torch.Generator().manual_seed(seed % 2**63)
        written: list[int] = []
        unread = list(prompt)
        cache = None
        while len(written) < max_tokens and not matcher.is_stopped():
            # Keys and punctuation are forced, and the model reads them in one pass with the rest.
            tokens = matcher.compute_ff_tokens()[: max_tokens - len(written)]
            if not tokens:
                logits, cache = self._read(unread, cache)
                unread = []
                allowed = torch.frombuffer(
                    bytearray(matcher.compute_logit_bias()), dtype=torch.uint8
                )
                logits = logits.masked_fill(allowed[: len(logits)] == 0, -torch.inf)
                tokens = [_sample(logits, temperature, generator)]
            matcher.consume_tokens(tokens)
            written += tokens
            unread += tokens
        return written

    def _read(self, tokens: list[int], cache: Any) -> tuple[torch.Tensor, Any]:
        with torch.inference_mode():
            output = self._network(
                input_ids=torch.tensor([tokens], device=self._device),
                use_cache=True,
                **{self._cache_name: cache},
                **self._forward_options,
            )
        return output.logits[0, -1].float().cpu(), output[self._cache_name]


def _has_gpu() -> bool:
    return torch.accelerator.is_available()


def _sample(logits: torch.Tensor, temperature: float, generator: torch.Generator) -> int:
    if temperature == 0:
        return int(logits.argmax())
    best, tokens = logits.topk(min(_TOP_K, len(logits)))
    chances = torch.softmax(best / temperature, dim=0)
    return int(tokens[torch.multinomial(chances, 1, generator=generator)])


def _first_line(error: object) -> str:
    return str(error).strip().partition("\n")[0]

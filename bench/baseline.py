"""The PyTorch baseline. `knowtrace bench --python` runs it: baseline.go defines its input and output.

It has what a careful user would add to research code: batches of like length that are padded and on the device
beforehand, a scripted time loop, no stacked memory history, one output unit per answer, and a fused optimiser.
"""
import base64
import ctypes
import json
import resource
import sys
import time
import traceback
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F


def scan(weights, erase, add, first):
    memory, reads = first.expand(weights.shape[0], -1, -1), []
    for w, e, a in zip(weights.unbind(1), erase.unbind(1), add.unbind(1)):
        reads.append(torch.bmm(w[:, None], memory)[:, 0])
        memory = torch.addcmul(memory, w[:, :, None], torch.addcmul(a[:, None], e[:, None], memory, value=-1.0))
    return torch.stack(reads, 1)


@torch.jit.script
def probe(x):
    return torch.addcmul(x, x, x * x) * x


def script_scan(device):
    """Compiles the scan, and returns a note if that fails. On a card TorchScript needs NVRTC's builtins, which CUDA 13 wheels keep off the library path."""
    global scan
    for library in Path(torch.__file__).parent.parent.glob("nvidia/*/lib/libnvrtc-builtins.so*"):
        ctypes.CDLL(str(library))
    try:
        for _ in range(4):  # it profiles before it fuses
            probe(torch.rand(8, device=device, requires_grad=True)).sum().backward()
    except RuntimeError:
        return "plain scan"
    scan = torch.jit.script(scan)
    return ""


def shift(x):
    return F.pad(x, (0, 0, 1, -1))


def table(rows, columns):
    embedding = nn.Embedding(rows, columns)
    nn.init.normal_(embedding.weight, std=0.1)
    return embedding


class DKT(nn.Module):
    def __init__(self, job):
        super().__init__()
        n = job.settings.network
        self.response, self.lstm = table(2 * job.questions, n.hidden), nn.LSTM(n.hidden, n.hidden, batch_first=True)
        self.drop, self.unit, self.bias = nn.Dropout(n.dropout), table(job.questions, n.hidden), table(job.questions, 1)

    def forward(self, question, correct, group, level, item):
        h = shift(self.lstm(self.response(2 * question + correct))[0])
        return (self.drop(h) * self.unit(question)).sum(-1) + self.bias(question)[..., 0]


class Memory(nn.Module):
    def __init__(self, job):
        super().__init__()
        n, name = job.settings.network, job.settings.model
        self.recurrent, self.irt = name.startswith("dkt-lc"), name.endswith("irt")
        self.exercise, self.response = table(job.questions, n.key_dim), table(2 * job.questions, n.value_dim)
        self.keys = nn.Parameter(0.1 * torch.randn(n.key_dim, n.slots))
        self.first = nn.Parameter(0.1 * torch.randn(n.slots, n.value_dim))
        self.erase, self.add = nn.Linear(n.value_dim, n.value_dim), nn.Linear(n.value_dim, n.value_dim)
        self.drop, self.output = nn.Dropout(n.dropout), nn.Linear(n.hidden, 1)
        if self.recurrent:
            self.group_keys = table(job.groups, n.slots)
            self.register_buffer("one_hot", torch.eye(job.levels))
            self.hidden = nn.RNN(2 * n.value_dim + job.levels, n.hidden, batch_first=True)
        else:
            self.hidden = nn.Linear(n.value_dim + n.key_dim, n.hidden)
        if self.irt:
            self.difficulty = nn.Linear(n.key_dim, 1)

    def forward(self, question, correct, group, level, item):
        k, v = self.exercise(question), self.response(2 * question + correct)
        match = k @ self.keys + self.group_keys(group) if self.recurrent else k @ self.keys
        read = scan(match.softmax(-1), self.erase(v).sigmoid(), self.add(v).tanh(), self.first)
        if self.recurrent:
            h = self.hidden(torch.cat([shift(v), read, F.embedding(level, self.one_hot)], -1))[0]
        else:
            h = self.hidden(torch.cat([read, k], -1)).tanh()
        z = self.output(self.drop(h))
        return (3 * z.tanh() - self.difficulty(k).tanh() if self.irt else z)[..., 0]


class Block(nn.Module):
    """A transformer layer. Unless it `sees_self`, keys and values are delayed by a step, and the first answer finds only zeros."""

    def __init__(self, n, own_query=False, monotonic=False, sees_self=False, feed_forward=True):
        super().__init__()
        wide = n.heads * -(-n.hidden // n.heads)
        self.heads, self.lag, self.drop = n.heads, 0 if sees_self else 1, nn.Dropout(n.dropout)
        self.key, self.value = nn.Linear(n.hidden, wide, bias=False), nn.Linear(n.hidden, wide, bias=False)
        self.query = nn.Linear(n.hidden, wide, bias=False) if own_query else None
        self.decay = nn.Parameter(torch.zeros(n.heads, 1, 1)) if monotonic else None
        self.output, self.norm = nn.Linear(wide, n.hidden), nn.LayerNorm(n.hidden)
        self.feed_forward = nn.Sequential(*dense(n, n.hidden), nn.Linear(n.hidden, n.hidden), self.drop) if feed_forward else None
        self.last_norm = nn.LayerNorm(n.hidden) if feed_forward else None

    def attend(self, q, k, v):
        if self.decay is None:
            return F.scaled_dot_product_attention(q, k, v, is_causal=True)
        place = torch.arange(q.shape[2], device=q.device)
        ahead, scores = place > place[:, None], (q / q.shape[3] ** 0.5) @ k.mT
        with torch.no_grad():  # AKT's distance: the steps between, times the attention that they get
            nearer = scores.masked_fill(ahead, -torch.inf).softmax(-1).cumsum_(-1).neg_().add_(1)
            distance = nearer.mul_(place[:, None] - place + self.lag).clamp_min_(0).sqrt_()
        return (scores * torch.exp(distance * -F.softplus(self.decay))).masked_fill(ahead, -torch.inf).softmax(-1) @ v

    def forward(self, x, keys, values):
        k, v = self.key(keys), self.value(values)
        q = k if self.query is None else self.query(x)
        if self.lag:
            k, v = shift(k), shift(v)
        read = self.attend(*(t.view(*t.shape[:2], self.heads, -1).transpose(1, 2) for t in (q, k, v)))
        x = self.norm(x + self.drop(self.output(read.transpose(1, 2).flatten(2))))
        return x if self.feed_forward is None else self.last_norm(x + self.feed_forward(x))


def dense(n, inputs):
    return nn.Linear(inputs, n.hidden), nn.ReLU(), nn.Dropout(n.dropout)


def stack(n, **form):
    return nn.ModuleList(Block(n, **form) for _ in range(n.layers))


class SAKT(nn.Module):
    """Positions are embeddings here and in SimpleKT, as in the papers: a learned bias would rule out PyTorch's fastest kernel."""

    def __init__(self, job):
        super().__init__()
        n = job.settings.network
        self.exercise, self.interaction, self.place = table(job.questions, n.hidden), table(2 * job.questions, n.hidden), table(n.window + 8, n.hidden)
        self.blocks, self.drop, self.output = stack(n, own_query=True), nn.Dropout(n.dropout), nn.Linear(n.hidden, 1)

    def forward(self, question, correct, group, level, item):
        x, m = self.exercise(question), self.interaction(2 * question + correct) + self.place.weight[:question.shape[1]]
        for block in self.blocks:
            x = block(x, m, m)
        return self.output(self.drop(x))[..., 0]


class Rasch(nn.Module):
    """The embeddings and the prediction layer of simpleKT and AKT."""

    def __init__(self, job, difficulty_width):
        super().__init__()
        n = job.settings.network
        self.concept, self.variation, self.outcome = table(job.questions, n.hidden), table(job.questions, n.hidden), table(2, n.hidden)
        self.difficulty = nn.Embedding.from_pretrained(torch.zeros(job.items + 1, difficulty_width), freeze=False)
        self.prediction = nn.Sequential(*dense(n, 2 * n.hidden), *dense(n, n.hidden), nn.Linear(n.hidden, 1))

    def predict(self, state, x):
        return self.prediction(torch.cat([state, x], -1))[..., 0]


class SimpleKT(Rasch):
    def __init__(self, job):
        n = job.settings.network
        super().__init__(job, n.hidden)
        self.place, self.blocks = table(n.window + 8, n.hidden), stack(n)

    def forward(self, question, correct, group, level, item):
        z, place = self.concept(question), self.place.weight[:question.shape[1]]
        x = torch.addcmul(z, self.difficulty(item), self.variation(question))
        h, y = x + place, z + self.outcome(correct) + place
        for block in self.blocks:
            h = block(h, h, y)
        return self.predict(h, x)


class AKT(Rasch):
    def __init__(self, job):
        n = job.settings.network
        super().__init__(job, 1)
        self.outcome_variation, self.retriever = table(2, n.hidden), stack(n, monotonic=True)
        self.question_encoder = stack(n, monotonic=True, sees_self=True, feed_forward=False)
        self.knowledge_encoder = stack(n, monotonic=True, sees_self=True)

    def forward(self, question, correct, group, level, item):
        c, d, mu = self.concept(question), self.variation(question), self.difficulty(item)
        h = x = torch.addcmul(c, mu, d)
        y = torch.addcmul(c + self.outcome(correct), mu, d + self.outcome_variation(correct))
        for of_questions, of_knowledge in zip(self.question_encoder, self.knowledge_encoder):
            h, y = of_questions(h, h, h), of_knowledge(y, y, y)
        for block in self.retriever:
            h = block(h, h, y)
        return self.predict(h, x)


NETWORKS = {"dkt": DKT, "sakt": SAKT, "simplekt": SimpleKT, "akt": AKT}  # the others are a Memory


def batches(job, log, size):
    """Returns tensors of [question, correct, group, level, item, live] by window and step. Graphs need few shapes."""
    group, level = (np.frombuffer(base64.b64decode(text), np.uint8) for text in (log.group, log.level))
    columns = np.array([log.question, log.correct, group, level, np.add(log.item, 1), np.ones(len(group))], np.int64)
    length = job.settings.network.window
    windows = [columns[:, at:min(at + length, end)] for first, end in zip(log.starts, log.starts[1:]) for at in range(first, end, length)]
    windows.sort(key=lambda window: window.shape[1])
    result = []
    for at in range(0, len(windows), size):
        some = windows[at:at + size]
        rows, steps = len(some), some[-1].shape[1]
        padded = np.zeros((6, size, steps + -steps % 8) if job.graphs else (6, rows, steps), np.int64)
        for row, window in enumerate(some):
            padded[:, row, :window.shape[1]] = window
        result.append(torch.from_numpy(padded).to(job.device))
    return result


def replayed(step, examples):
    """Captures step as a CUDA graph for each shape. A result lasts until the next call."""
    graphs, pool, side = {}, torch.cuda.graph_pool_handle(), torch.cuda.Stream()
    for shape, example in {batch.shape: batch for batch in examples}.items():
        fixed, graph = example.clone(), torch.cuda.CUDAGraph()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            for _ in range(3):
                step(fixed)
        torch.cuda.current_stream().wait_stream(side)
        with torch.cuda.graph(graph, pool=pool):
            graphs[shape] = graph, fixed, step(fixed)

    def replay(batch):
        graph, fixed, result = graphs[batch.shape]
        fixed.copy_(batch)
        graph.replay()
        return result

    return replay


def auc(logits, correct):
    _, place, count = np.unique(logits, return_inverse=True, return_counts=True)
    ranks, right = (np.cumsum(count) - (count - 1) / 2)[place], int(correct.sum())
    pairs = right * (len(correct) - right)
    return float(ranks[correct].sum() - right * (right + 1) / 2) / pairs if pairs else None


class Trainer:
    """Trains as knowtrace does: the same loss scale, clipping, optimiser and running mean of the weights, but at a constant rate."""

    def __init__(self, job):
        self.job, self.n = job, job.settings.network
        network = NETWORKS.get(job.settings.model, Memory)
        self.model, self.average = network(job).to(job.device), network(job).to(job.device).eval()
        self.weights = list(self.model.parameters())
        self.sums = [torch.zeros_like(w) for w in self.weights]
        self.adam = torch.optim.AdamW(self.weights, self.n.rate, (self.n.momentum, 0.999), weight_decay=self.n.weight_decay, fused=True, capturable=job.graphs)
        self.batches = batches(job, job.train, self.n.batch)
        self.scale, span = len(self.batches) / len(job.train.correct), max(1, self.n.average * len(self.batches))
        self.every = max(1, int(span / 24))
        self.share, self.steps, self.samples = self.every / span, 0, 0
        self.run_step = self.warmed_up()

    def step(self, batch):
        self.adam.zero_grad()
        logits = self.model(*batch[:5])
        F.binary_cross_entropy_with_logits(logits, batch[1].float(), self.scale * batch[5], reduction="sum").backward()
        if self.n.clip:
            nn.utils.clip_grad_norm_(self.weights, self.n.clip, foreach=True)
        self.adam.step()

    def warmed_up(self):
        """Compiles and captures off the clock, and undoes the steps that this takes."""
        first = [w.detach().clone() for w in self.weights]
        for batch in self.batches[:3]:
            self.step(batch)
        step = replayed(self.step, self.batches) if self.job.graphs else self.step
        for weight, value in zip(self.weights, first):
            weight.detach().copy_(value)
            for moment in self.adam.state[weight].values():
                moment.zero_()
        return step

    def epoch(self):
        for index in torch.randperm(len(self.batches)).tolist():
            self.run_step(self.batches[index])
            if self.steps % self.every == 0:
                torch._foreach_lerp_(self.sums, [w.detach() for w in self.weights], self.share)
                self.samples += 1
            self.steps += 1

    def publish(self):
        for weight, total in zip(self.average.parameters(), self.sums):
            weight.detach().copy_(total / (1 - (1 - self.share) ** self.samples))

    @torch.no_grad()
    def logits(self, batch):
        return self.average(*batch[:5])


def timed(job, work):
    wait = (lambda: None) if job.device == "cpu" else torch.cuda.synchronize
    wait()
    start = time.perf_counter()
    work()
    wait()
    return time.perf_counter() - start


def peak_bytes(job):
    if job.device != "cpu":
        return torch.cuda.max_memory_allocated()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def main():
    job = json.load(sys.stdin, object_hook=lambda fields: SimpleNamespace(**fields))
    torch.manual_seed(job.settings.seed)
    torch.set_num_threads(job.threads)
    torch.set_flush_denormal(True)
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = job.tf32
    versions, many = f"PyTorch {torch.__version__}", 64
    if job.device != "cpu":
        if not torch.cuda.is_available():
            sys.exit("this PyTorch cannot use CUDA")
        torch.cuda.set_device(job.device)
        versions, many = f"{versions}, CUDA {torch.version.cuda}, cuDNN {torch.backends.cudnn.version()}", 512

    note = "" if job.settings.model in NETWORKS else script_scan(job.device)
    torch.zeros(1, device=job.device)  # starts the card, which is off our clock too
    start = time.perf_counter()
    trainer, valid, epochs = Trainer(job), batches(job, job.valid, many), []
    correct = torch.cat([batch[1][batch[5] == 1] for batch in valid]).cpu().numpy() == 1
    for _ in range(job.passes):
        seconds = timed(job, trainer.epoch)
        trainer.publish()
        logits = torch.cat([trainer.logits(batch)[batch[5] == 1] for batch in valid])
        epochs.append({"seconds": seconds, "valid_auc": auc(logits.cpu().numpy(), correct)})
    fit_seconds, peak = time.perf_counter() - start, peak_bytes(job)

    whole = batches(job, job.train, many)
    logits = replayed(trainer.logits, whole) if job.graphs else trainer.logits
    predictions = [timed(job, lambda: [logits(batch).sigmoid() for batch in whole]) for _ in range(job.passes)]
    json.dump({"versions": versions, "epochs": epochs, "predictions": predictions, "fit_seconds": fit_seconds, "note": note, "peak_bytes": peak}, sys.stdout)


if __name__ == "__main__":
    try:
        main()
    except Exception as error:  # knowtrace shows only the last line, and that of a CUDA error is mere advice
        lines = [str(frame.lineno) for frame in traceback.extract_tb(error.__traceback__) if frame.filename == __file__]
        sys.exit(f"baseline.py, lines {', '.join(lines)}: {error!r}"[:500])

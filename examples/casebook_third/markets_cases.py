"""Allocation: stable matching, auctions and scheduling."""

from itertools import product

import numpy as np

from lowrank_audit.paper import GROWS, Box, Cost, Exact, Mean, Rate, experiment, search

from .common import about, case

SETTINGS = {
    "deferred_acceptance": {"n": [8, 32, 128, 512], "trials": 60},
    "auction": {"bidders": [2, 3, 5], "trials": 1000},
    "longest_first": {"trials": 3},
    "longest_first_as_for_two": {"trials": 3},
}

# Every way to give each of seven jobs to one of three machines, with the first job on the first.
ASSIGNMENTS = [(0, *later_jobs) for later_jobs in product(range(3), repeat=6)]
# 1 where a machine has a job, by machine, assignment and job.
SCHEDULES = np.equal.outer(range(3), ASSIGNMENTS).astype(float)


@experiment(cost=lambda n: Cost(2e-4 + 5e-8 * n**2))
def deferred_acceptance(trial, n):
    """The mean rank, from 1 for the best, that the receiving side gives its partners."""
    rng = trial.rng(n=n)
    preferences = rng.random((n, n)).argsort(axis=1)
    dislike = rng.random((n, n))
    proposals_made = [0] * n
    partner = [None] * n  # of each receiver
    free = list(range(n))
    while free:
        proposer = free.pop()
        receiver = preferences[proposer, proposals_made[proposer]]
        proposals_made[proposer] += 1
        rival = partner[receiver]
        if rival is None:
            partner[receiver] = proposer
        elif dislike[receiver, proposer] < dislike[receiver, rival]:
            partner[receiver] = proposer
            free.append(rival)
        else:
            free.append(proposer)
    dislike_of_partner = dislike[np.arange(n), partner]
    return {"partner_rank": (dislike <= dislike_of_partner[:, None]).sum() / n}


@experiment(cost=about(1e-4))
def auction(trial, bidders):
    """The seller's revenue in equilibrium, with uniform values. The reserve price is ½."""
    second, first = np.sort(trial.rng(bidders=bidders).random(bidders))[-2:]
    return {
        "first_price": first * (bidders - 1) / bidders,
        "second_price": second,
        "with_reserve": max(second, 0.5) if first >= 0.5 else 0.0,
    }


def makespans(jobs):
    """On three machines: the finishing time of longest job first, and the best one."""
    loads = [0, 0, 0]
    for job in sorted(jobs, reverse=True):
        loads[loads.index(min(loads))] += job
    return max(loads), (SCHEDULES @ jobs).max(axis=0).min()


@search(over={"jobs": Box(0.01, 1, 7)}, maximise="lhs / rhs")
def longest_first(jobs):
    greedy, best = makespans(jobs)
    return {"lhs": 9 * greedy, "rhs": 11 * best}


@search(over={"jobs": Box(0.01, 1, 7)}, maximise="lhs / rhs")
def longest_first_as_for_two(jobs):
    greedy, best = makespans(jobs)
    return {"lhs": 6 * greedy, "rhs": 7 * best}


PITTEL = "Pittel, The average number of stable matchings, 1989 (from memory)"
GRAHAM = "Graham, Bounds on multiprocessing timing anomalies, 1969 (from memory)"

CASES = [
    case(
        "receivers-rank",
        True,
        "With random preferences, deferred acceptance gives receivers a mean rank ≳ n / log n.",
        "deferred_acceptance_trials",
        Rate("partner_rank", "n / log(n)", {"n": GROWS}, statistic="mean", lower=True),
        PITTEL,
        "Each takes the best of about log n proposals, and the ratio tends to 1.",
    ),
    case(
        "receivers-rank-linear",
        False,
        "With random preferences, deferred acceptance gives receivers a mean rank ≳ n.",
        "deferred_acceptance_trials",
        Rate("partner_rank", "n", {"n": GROWS}, statistic="mean", lower=True),
        PITTEL,
        "It is off by log n.",
    ),
    case(
        "revenue-equivalence",
        True,
        "With uniform values, first-price and second-price auctions earn the same on average.",
        "auction_trials",
        Mean("first_price", equals="second_price"),
        "Nachbar, The Revenue Equivalence Theorem for Basic Auctions, 2019",
        "Both earn (bidders − 1) / (bidders + 1).",
    ),
    case(
        "reserve-never-helps",
        False,
        "A reserve price never raises the mean revenue of a second-price auction.",
        "auction_trials",
        Mean("with_reserve", at_most="second_price"),
        "Krishna, Auction Theory, chapter 2 (from memory)",
        "With two bidders a reserve of ½ raises it from 1/3 to 5/12.",
    ),
    case(
        "graham",
        True,
        "On three machines, longest job first takes at most 11/9 of the best time.",
        "longest_first_trials",
        Exact("lhs", "rhs"),
        GRAHAM,
        "The bound on m machines is 4/3 − 1/(3m).",
    ),
    case(
        "graham-as-for-two",
        False,
        "On three machines, as on two, longest job first takes at most 7/6 of the best time.",
        "longest_first_as_for_two_trials",
        Exact("lhs", "rhs"),
        GRAHAM,
        "Jobs of 5, 5, 4, 4, 3, 3 and 3 take 11, and could take 9.",
    ),
]

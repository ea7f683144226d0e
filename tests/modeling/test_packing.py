import random

import pytest

from scigram.modeling.packing import Tokens, pack_sequences


@pytest.mark.parametrize("seed", range(20))
def test_each_token_attends_only_to_its_own_sequence(seed):
    generator = random.Random(seed)
    sequences = [
        Tokens(
            generator.choices([1, 2], k=generator.randint(1, 7)), generator.choice([None, "a", "b"])
        )
        for _ in range(30)
    ]
    packs = list(pack_sequences(sequences, limit=12))
    assert sorted(member for packed in packs for member in packed.members) == list(range(30))
    for packed in packs:
        mask = packed.build_mask()
        first_row = generator.randrange(len(mask))
        assert packed.build_mask(first_row).equal(mask[first_row:])
        for member, path in zip(packed.members, packed.paths, strict=True):
            assert [packed.ids[index] for index in path] == sequences[member].ids
            for position, index in enumerate(path):
                assert packed.positions[index] == position
                assert mask[index].nonzero().flatten().tolist() == path[: position + 1]


def test_long_shared_image_prefix_is_stored_once():
    image = [7] * 100
    (packed,) = pack_sequences([Tokens([*image, question], "a") for question in range(5)], limit=10)
    assert len(packed.ids) == 105
    assert packed.images == ["a"]


def test_equal_tokens_of_different_images_are_not_shared():
    (packed,) = pack_sequences([Tokens([7, 7, 1], "a"), Tokens([7, 7, 1], "b")])
    assert len(packed.ids) == 6
    assert packed.images == ["a", "b"]


def test_long_sequence_starts_a_new_pack():
    paper = [5] * 3000
    sequences = [Tokens([1, 2]), Tokens([*paper, 1]), Tokens([*paper, 2])]
    assert [packed.members for packed in pack_sequences(sequences)] == [[0], [1, 2]]

from PIL import Image

from icl.features import embeddings


def test_an_image_is_embedded_once(monkeypatch):
    seen = []

    class MeanColour:
        def predict_on_batch(self, pixels):
            seen.extend(pixels)
            return pixels.mean(axis=(1, 2))

    monkeypatch.setattr(embeddings, "load_backbone", lambda side: MeanColour())
    embeddings.embed_images(Image.new("L", (9, 9), shade) for shade in range(5, 15))
    vectors = embeddings.embed_images(Image.new("L", (9, 9), shade) for shade in range(20))
    assert vectors[:, 0].tolist() == list(range(20)) and len(seen) == 20

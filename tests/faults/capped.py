"""`python -m faults.capped READER PATH` prints the reader's result for the file, or its error.
The reader is limited to 300 MB and 5 s of CPU time.
"""

import resource
import sys
from pathlib import Path

import pandas as pd
import psutil
import yaml

from scigram.core.errors import UserError
from scigram.datasets.questions import QuestionsDataset
from scigram.pipelines.retrieval.collection import collect_images
from scigram.questions.sources import store_questions
from scigram.readers.curriculum import read_curriculum
from scigram.readers.questions import read_questions
from scigram.services.image_store import ImageStore
from scigram.services.prompt import PromptTemplate
from scigram.services.search.url_list import UrlList
from scigram.settings import CONFIG_LOADER_ARGS, ConfigLoader


def read_image(path):
    figures = pd.DataFrame({"topic_id": 0, "url": [str(path)], "caption": "", "alt": ""})
    table = collect_images(figures.assign(data=None), figures, None, ImageStore(data_root="."))
    return table["rejected"].item()


def read_question_image(path):
    (file := path.with_name("own.csv")).write_text(f"question,a,b,answer,image\nQ?,x,y,a,{path}")
    return store_questions(QuestionsDataset(str(file)).load(), ImageStore(data_root="."))


READERS = {
    "curriculum": lambda path: "".join(read_curriculum(path).topics["text"]),
    "questions": read_questions,
    "urls": lambda path: UrlList(data_root=".", path=path).search([], 1),
    "conf": lambda _: ConfigLoader("conf", **CONFIG_LOADER_ARGS),
    "prompt": lambda path: PromptTemplate(path, [], {}),
    "image": read_image,
    "question_image": read_question_image,
}

if __name__ == "__main__":
    memory = psutil.Process().memory_info().vms + 300 * 2**20
    resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))
    try:
        print(READERS[sys.argv[1]](Path(sys.argv[2]).absolute()))
    except (UserError, yaml.YAMLError) as error:  # a run prints both without a traceback
        print("Error:", error)
    sys.exit(0)

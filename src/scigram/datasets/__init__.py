"""The dataset classes that the catalog uses."""

from scigram.datasets.answer_styles import AnswerStylesDataset
from scigram.datasets.evaluation import (
    PredictionFilesDataset,
    PublishedScoresDataset,
    QuestionLabelsDataset,
    TextDataset,
)
from scigram.datasets.export import ExportDataset, PaperExportDataset
from scigram.datasets.figure_files import FigureFilesDataset
from scigram.datasets.figure_sets import FigureRecordsDataset, OpenQuestionsDataset
from scigram.datasets.papers import PapersDataset
from scigram.datasets.question_generators import QuestionGeneratorsDataset
from scigram.datasets.questions import QuestionsDataset, TrainQuestionsDataset
from scigram.datasets.report_page import ReportDataset
from scigram.datasets.reports import FigureDataset, JSONDataset
from scigram.datasets.review import NoModelDataset, RatingFilesDataset, ReviewPageDataset
from scigram.datasets.services import PromptDataset, ServiceDataset
from scigram.datasets.sources import CurriculumDataset, ImageFolderDataset
from scigram.datasets.table import ImageDataset, ModelsDataset, TableDataset

__all__ = [
    "AnswerStylesDataset",
    "CurriculumDataset",
    "ExportDataset",
    "FigureDataset",
    "FigureFilesDataset",
    "FigureRecordsDataset",
    "ImageDataset",
    "ImageFolderDataset",
    "JSONDataset",
    "ModelsDataset",
    "NoModelDataset",
    "OpenQuestionsDataset",
    "PaperExportDataset",
    "PapersDataset",
    "PredictionFilesDataset",
    "PromptDataset",
    "PublishedScoresDataset",
    "QuestionGeneratorsDataset",
    "QuestionLabelsDataset",
    "QuestionsDataset",
    "RatingFilesDataset",
    "ReportDataset",
    "ReviewPageDataset",
    "ServiceDataset",
    "TableDataset",
    "TextDataset",
    "TrainQuestionsDataset",
]

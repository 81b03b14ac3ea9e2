package io.piececast.files;

import static java.util.Objects.requireNonNull;

import io.piececast.spi.FormatContext;
import io.piececast.spi.LocalCopyFinder;
import io.piececast.spi.StreamView;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One read of an archive into an {@link ExtractionTarget}. */
final class DirectExtraction implements LocalCopyFinder, ExtractionTarget.CopyWriter {
    private final ExtractionTarget target;
    private final FormatContext context;
    private final TreeView view = new TreeView();
    private volatile List<FileLinker.BaseTree> bases = List.of();
    private volatile Optional<TreeView> previous = Optional.empty();
    private @Nullable ArchiveExtractor extractor;

    DirectExtraction(ExtractionTarget target, FormatContext context) {
        this.target = target;
        this.context = context;
    }

    Path read(InputStream in) throws IOException {
        previous = FilesFormat.findPreviousTree(context);
        context.setStreamView(view);
        context.setLocalCopyFinder(this);
        extractor = new ArchiveExtractor(in, view);
        try {
            return target.extract(extractor.getIndex().getRootName(), this);
        } finally {
            bases = List.of();
            previous = Optional.empty();
        }
    }

    /** The factory knows the chunks of a feed's previous version, so that copy is not scanned. */
    @Override
    public List<StreamView> findCopies(byte[] head) throws IOException {
        Path name = ArchiveIndex.readRootName(head);
        List<FileLinker.BaseTree> found = new ArrayList<>();
        for (ExtractionTarget.LocalCopy copy : target.findLocalCopies(name)) {
            if (previous.filter(tree -> tree.getRoot().equals(copy.root())).isEmpty()) {
                TreeView.scanLeniently(copy.root(), name)
                        .ifPresent(tree -> found.add(new FileLinker.BaseTree(tree, copy.isPartial())));
            }
        }
        bases = found;
        return found.stream().<StreamView>map(FileLinker.BaseTree::view).toList();
    }

    @Override
    public Path copyInto(Path directory) throws IOException {
        ArchiveExtractor archive = requireNonNull(extractor);
        List<FileLinker.BaseTree> allBases = new ArrayList<>(bases);
        previous.ifPresent(tree -> allBases.add(new FileLinker.BaseTree(tree, false)));
        TreeSyncer syncer = new TreeSyncer(archive.getIndex(), directory);
        var _ = archive.extractInto(directory, AttributePolicy.AS_SOURCE, allBases, syncer);
        syncer.finish();
        return view.getRoot();
    }

    @Override
    public void moveTo(Path path, boolean replace) throws IOException {
        TreeMover.move(view.getRoot(), path, replace);
        view.setRoot(path);
        TreeSyncer.syncPath(requireNonNull(path.toAbsolutePath().getParent()));
    }
}

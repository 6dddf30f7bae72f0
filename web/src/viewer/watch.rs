//! Background work that follows signals. All of it ends with the component that starts it.

use std::cell::RefCell;
use std::rc::Rc;

use futures::StreamExt;
use futures::channel::mpsc;
use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::ResizeObserver;

/// Wakes a task. Rings that nobody has heard yet count as one.
#[derive(Clone)]
pub struct Bell(Rc<RefCell<mpsc::Sender<()>>>);

impl Bell {
    pub fn new() -> (Self, mpsc::Receiver<()>) {
        let (sender, rings) = mpsc::channel(0);
        (Self(Rc::new(RefCell::new(sender))), rings)
    }

    pub fn ring(&self) {
        _ = self.0.borrow_mut().try_send(());
    }
}

/// Does what `wanted` names until it names nothing, one job at a time; whatever it named meanwhile is passed over,
/// so scrubbing queues no requests.
pub fn work_on<T: Clone + PartialEq + Send + Sync + 'static>(
    wanted: impl Fn() -> Option<T> + Send + Sync + 'static,
    work: impl AsyncFn(T) + 'static,
) {
    let wanted = Memo::new(move |_| wanted());
    let (bell, mut rings) = Bell::new();
    Effect::new(move || wanted.with(|_| bell.ring()));
    spawn_local_scoped_with_cancellation(async move {
        while rings.next().await.is_some() {
            while let Some(job) = wanted.get_untracked() {
                work(job).await;
            }
        }
    });
}

/// An element's width and height in whole CSS pixels; zero until it is laid out.
pub fn size_px(element: NodeRef<Div>) -> Signal<[f64; 2]> {
    struct Observing(ResizeObserver, #[expect(dead_code, reason = "the observer calls it")] Closure<dyn Fn()>);
    impl Drop for Observing {
        fn drop(&mut self) {
            self.0.disconnect();
        }
    }
    let size = RwSignal::new([0.0; 2]);
    Effect::new(move |_| {
        let measured = element.get()?;
        let element = element.get()?;
        let measure = Closure::<dyn Fn()>::new(move || {
            size.try_set([measured.client_width(), measured.client_height()].map(f64::from));
        });
        let observer = ResizeObserver::new(measure.as_ref().unchecked_ref()).ok()?;
        observer.observe(&element);
        Some(Observing(observer, measure))
    });
    size.into()
}
